#include "frontends/replay/kineto/kernel_names.h"

#include <algorithm>
#include <array>
#include <string>

#include "core/text.h"

namespace streamsim {
namespace {

// In lower case and without underscores, so that one part fits each library's spelling, and mangled names too.
// clang-format off
constexpr auto comm_kernel_parts = std::to_array<std::string_view>({
    // NCCL and RCCL, behind a return type or mangled
    "nccldevkernel", "ncclkernel", "ncclsymk", "rcclgenerickernel", "mscclkernel",
    // the custom all-reduce of vLLM, SGLang and AITER
    "crossdevicereduce", "allreduceoneshot", "allreducetwoshot", "mscclpp",
    // PyTorch's symmetric memory, and TensorRT-LLM's kernels of the same names
    "multimemallreduce", "multimemallgather", "multimemoneshot", "multimembroadcast", "oneshotallreduce",
    "twoshotallreduce", "symmetricmemory::barrierkernel", "putsignalkernel", "waitsignalkernel",
    // TensorRT-LLM and FlashInfer
    "allreducefusionkernel", "moea2adispatch", "moea2acombine", "moealltoallkernel",
    // QuickReduce, on ROCm
    "quickreduce", "allreduceprototype",
    // DeepEP, and Transformer Engine's user buffers
    "deepep::", "dpsk::ep::", "userbuffers",
});

constexpr auto lookalike_parts = std::to_array<std::string_view>({
    "allreduce", "allgather", "reducescatter", "alltoall", "all2all", "sendrecv", "multimem", "lamport", "shmem::",
    "nvshmem", "rocshmem", "nccl", "rccl", "oneccl", "hybridep", "epdispatch", "epcombine", "symmetricmemory", "symmmem",
    "barrierkernel",
});
// clang-format on

}  // namespace

KernelClass class_of_kernel(std::string_view name) {
  if (name.starts_with("nccl") || name.starts_with("rccl")) return KernelClass::comm;
  // Inductor names a kernel after all the operators around it, collectives included.
  if (name.starts_with("triton_") && name.find("_fused") != std::string_view::npos) return KernelClass::compute;
  std::string plain = canonical(name);
  std::erase(plain, '_');
  const auto is_in_name = [&](std::string_view part) { return plain.find(part) != std::string::npos; };
  if (std::ranges::any_of(comm_kernel_parts, is_in_name)) return KernelClass::comm;
  return std::ranges::any_of(lookalike_parts, is_in_name) ? KernelClass::lookalike : KernelClass::compute;
}

}  // namespace streamsim
