#include "frontends/common/techniques.h"

#include <array>
#include <string_view>

namespace streamsim {
namespace {

struct Technique {
  std::string_view name;
  std::string_view where;
};

// In the order of Rewrite, but for the backend.
constexpr auto techniques = std::to_array<Technique>({
    {"Two-batch overlap", "TokenWeave; for MoE, SGLang --enable-two-batch-overlap, vLLM --enable-dbo"},
    {"Async TP", "PyTorch and torchtitan, vLLM's async TP pass, Megatron --tp-comm-overlap"},
    {"Fused GEMM and collective", "Flux, Triton-distributed, TensorRT-LLM's GEMM all-reduce plugin"},
    {"Gradient buckets", "Megatron --overlap-grad-reduce, PyTorch DDP and FSDP"},
    {"Delayed weight gradients", "Megatron --delay-wgrad-compute"},
    {"Parameter prefetch", "Megatron --overlap-param-gather, PyTorch FSDP"},
    {"All-reduce with RMSNorm", "TensorRT-LLM, and FlashInfer's all-reduce fusion in vLLM and SGLang"},
    {"Forward beside backward", "Megatron --overlap-moe-expert-parallel-comm, DualPipe"},
});

}  // namespace

Facts techniques_of(const Result& result) {
  const Rewrites& rewrites = result.outcome.rewrites;
  Facts facts;
  for (std::size_t index = 0; index < techniques.size(); ++index)
    if (rewrites.applies(all_rewrites.at(index)))
      facts.emplace_back(techniques.at(index).name, techniques.at(index).where);
  if (rewrites.backend == Backend::multimem)
    facts.emplace_back("In-switch collectives", "NVLS (multimem), through PyTorch's symmetric memory");
  if (rewrites.backend == Backend::copy_engine)
    facts.emplace_back("Copy-engine collectives", "PyTorch's symmetric memory, Transformer Engine's userbuffers");
  if (rewrites.comm_sms > 0)
    facts.emplace_back(counted(rewrites.comm_sms, "SM") + " for collectives",
                       "NCCL_MAX_CTAS, or the kernel's own setting");
  if (facts.empty() && result.breakdown.overlapped > Time{})
    facts.emplace_back("A stream for communication", "Asynchronous collectives; --ops prints the stream program");
  return facts;
}

}  // namespace streamsim
