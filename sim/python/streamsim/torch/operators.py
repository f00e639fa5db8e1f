"""The operator of a scenario's graph that stands for each ATen call."""
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import torch

from .trace import Call, CaptureError, Ref, refs_in


@dataclass
class Kernel:
    kind: str
    inputs: list[Ref]
    keys: dict[str, Any] = field(default_factory=dict)
    doubt: str = ""  # why its time may be far off
    accepts: Callable[[Ref], bool] = lambda other: False  # another view of all of its first input, in place of that
    traffic: dict[str, str] = field(default_factory=dict)  # bytes that its kind leaves out, for an operator before it


FORMATS = {torch.float32: "fp32", torch.bfloat16: "bf16", torch.float16: "fp16", torch.bool: "bool"}


def format_of(dtype: torch.dtype) -> str:
    """A dtype that the simulator lacks goes by one of the same size."""
    if dtype.is_floating_point and dtype.itemsize == 1:
        return "fp8"
    if dtype.itemsize > 8:
        raise CaptureError(f"there is no format as wide as {dtype}")
    return FORMATS.get(dtype) or {1: "int8", 2: "fp16", 4: "int32", 8: "int64"}[dtype.itemsize]


Rule = Callable[[Call], Kernel]
RULES: dict[str, Rule] = {}  # by the operator's name, without the _ of its in-place form


def rule(names: str) -> Callable[[Rule], Rule]:
    def register(function: Rule) -> Rule:
        RULES.update(dict.fromkeys(names.split(), function))
        return function
    return register


def _bytes(refs: list[Ref]) -> int:
    return sum(ref.bytes for ref in set(refs))


def _by_work(call: Call, kind: str = "custom", read: int | None = None, **ops: Any) -> Kernel:
    read = _bytes(call.inputs) if read is None else read
    return Kernel(kind, call.inputs, {"read_bytes": f"{read} B", "write_bytes": f"{_bytes(call.outputs)} B", **ops})


def _product_format(call: Call, operand: Ref, *others: Ref) -> str:
    # The meta device takes mixed dtypes. Under autocast a GPU does too, and the backward pass inherits them.
    other = next((each for each in others if format_of(each.dtype) != format_of(operand.dtype)), None)
    if other and not (call.under_autocast or call.scope.backward):
        raise CaptureError(f"{call.op} in {call.scope.module or 'the module'} mixes {operand.dtype} and {other.dtype}, "
                           "which PyTorch rejects on a GPU; cast the module and its inputs to one dtype")
    if operand.dtype.itemsize > 1 and operand.dtype not in FORMATS:
        raise CaptureError(f"{call.op} multiplies in {operand.dtype}, for which no device has a speed")
    return format_of(operand.dtype)


def _repeats(ref: Ref, axis: int) -> bool:
    return ref.shape[axis] > 1 and ref.strides[axis] == 0


@rule("mm bmm addmm baddbmm _addmm_activation _scaled_mm _scaled_mm_v2 _int_mm")
def _matmul(call: Call) -> Kernel:
    tensors = refs_in(call.arguments)
    has_bias = "add" in call.name
    a, b = tensors[has_bias:has_bias + 2]
    _product_format(call, a, b, *(tensors[:1] if "out_dtype" not in call.arguments else []))
    if not a.elements:
        return _fill(call)
    bias = tensors[:1] if has_bias else refs_in(call.arguments.get("bias"))
    # An operand that is expanded over the batch is read once, as in one larger product.
    if len(b.shape) == 3 and _repeats(b, 0):
        b = replace(b, shape=b.shape[1:], strides=b.strides[1:])
    elif len(a.shape) == 3 and _repeats(a, 0) and not bias:
        columns = b.shape[0] * b.shape[2]
        return Kernel("matmul", [replace(a, shape=a.shape[1:], strides=a.strides[1:]),
                                 replace(b, shape=(b.shape[1], columns), strides=(columns, 1))])
    inputs = [a, b, *(each for each in bias if each.shape[-1:] == b.shape[-1:])]
    return Kernel("matmul", inputs, accepts=lambda other: len(a.shape) == 2 and other.shape[-1:] == a.shape[-1:])


@rule("mv addmv dot")
def _product_with_a_vector(call: Call) -> Kernel:
    if len({ref.dtype for ref in call.inputs}) > 1:
        _product_format(call, *call.inputs)
    return _by_work(call, vector_ops=2 * max(ref.elements for ref in call.inputs))


@rule("_grouped_mm")
def _grouped_products(call: Call) -> Kernel:
    """Rows are taken to spread evenly, so that a few of them read only as many experts."""
    a, b = refs_in(call.arguments)[:2]
    rows = a.shape[1] if len(a.shape) > len(b.shape) else math.prod(a.shape[:-1])
    unread = b.bytes * max(0, b.shape[0] - rows) // b.shape[0] if len(b.shape) > len(a.shape) else 0
    return _by_work(call, "custom", _bytes(call.inputs) - unread,
                    mma_ops=2 * rows * a.shape[-1] * b.shape[-1], dtype=_product_format(call, a, b))


@rule("convolution convolution_backward")
def _convolution(call: Call) -> Kernel:
    given = call.arguments
    weight = given["weight"]
    result = given.get("grad_output") or call.outputs[0]
    products = sum(given["output_mask"][:2]) if "output_mask" in given else 1
    ops = 2 * products * (given["input"] if given["transposed"] else result).elements * math.prod(weight.shape[1:])
    is_depthwise = given["groups"] > 1 and weight.shape[1] == 1  # which cannot use the tensor cores
    dtype = _product_format(call, weight, given["input"])
    keys: dict[str, Any] = {"vector_ops" if is_depthwise else "mma_ops": ops, "dtype": dtype}
    return _by_work(call, "convolution", **keys)


LARGE_BIAS = 2**20  # bytes; fewer take less time than the launch of the operator that would stand for them


@rule("_scaled_dot_product_cudnn_attention _scaled_dot_product_cudnn_attention_backward "
      "_scaled_dot_product_flash_attention _scaled_dot_product_flash_attention_backward "
      "_scaled_dot_product_efficient_attention _scaled_dot_product_efficient_attention_backward "
      "_scaled_dot_product_flash_attention_for_cpu _scaled_dot_product_flash_attention_for_cpu_backward")
def _attention(call: Call) -> Kernel:
    q, k, v = (call.arguments[name] for name in ("query", "key", "value"))
    _product_format(call, q, k, v)
    # PyTorch's causal mask starts at the first key, so no query sees those beyond its own number.
    causal = bool(call.arguments.get("is_causal")) and q.shape[2] <= k.shape[2]
    keys = q.shape[2] if causal else k.shape[2]
    width = (q.shape[3] + v.shape[3]) // 2  # the same work, where values are narrower than keys

    # Keys and values that are expanded are read once, as if the heads and sequences that share them were a group.
    shares_batch, shares_heads = (_repeats(k, axis) and _repeats(v, axis) for axis in (0, 1))
    batch = 1 if shares_batch else q.shape[0]
    heads, kv_heads = q.shape[0] * q.shape[1] // batch, 1 if shares_heads else k.shape[1]

    def by_token(ref: Ref, length: int, heads: int) -> Ref:
        strides = tuple(ref.strides[axis] for axis in (0, 2, 1, 3))
        return replace(ref, shape=(batch, length, heads, width), strides=strides)

    inputs = [by_token(q, q.shape[2], heads), by_token(k, keys, kv_heads), by_token(v, keys, kv_heads),
              *(ref for ref in call.inputs if ref not in (q, k, v))]
    # The backward kernel computes the scores again, and then four products for the forward kernel's two. As many
    # passes over the operands cover the bytes of their gradients.
    is_backward = call.name.endswith("backward")
    read = _bytes(refs_in([call.arguments.get("attn_bias"), call.arguments.get("attn_mask")]))
    written = _bytes(call.outputs[3:]) if is_backward else 0
    traffic = {"read_bytes": f"{read} B", "write_bytes": f"{written} B"} if read + written >= LARGE_BIAS else {}
    return Kernel("attention", inputs, {"causal": causal} | ({"passes": 2.5} if is_backward else {}), traffic=traffic)


@rule("native_layer_norm _fused_rms_norm _softmax _log_softmax _safe_softmax")
def _normalisation(call: Call) -> Kernel:
    return Kernel(next(kind for kind in ("layer_norm", "rms_norm", "softmax") if kind in call.name), call.inputs)


@rule("sum nansum mean prod max min amax amin aminmax argmax argmin any all var std var_mean std_mean logsumexp "
      "linalg_vector_norm norm count_nonzero")
def _reduction(call: Call) -> Kernel:
    if not call.inputs:
        return _fill(call)
    kind = "mean" if call.name == "mean" else "max" if "max" in call.name or "min" in call.name else "sum"
    dims = call.arguments.get("dim")
    dims = [dims] if isinstance(dims, int) else list(dims or [])
    return Kernel(kind, call.inputs[:1], {"dims": dims} if dims and call.inputs[0].shape else {})


@rule("embedding")
def _embedding(call: Call) -> Kernel:
    return Kernel("embedding", [call.arguments["indices"], call.arguments["weight"]])


@rule("index index_select gather take nll_loss_forward")
def _gather(call: Call) -> Kernel:
    source, *indices = call.inputs
    picked = indices[0].elements * source.dtype.itemsize if call.name == "nll_loss_forward" else _bytes(call.outputs)
    return _by_work(call, read=min(source.bytes, picked) + _bytes(indices))


def _elements_put(call: Call) -> int:
    """Values broadcast to what the indices pick. A mask is taken to be full, as it is by masked_fill."""
    target, values = call.arguments["self"], call.arguments["values"]
    sizes, whole, shapes, has_mask = list(target.shape), [], [], False
    for index in call.arguments["indices"]:
        if index is None:
            whole.append(sizes.pop(0))
        elif index.dtype in (torch.bool, torch.uint8):
            sizes, has_mask = sizes[len(index.shape):], True
            shapes.append((index.elements,))
        else:
            sizes.pop(0)
            shapes.append(index.shape)
    if not has_mask:
        return math.prod([*whole, *torch.broadcast_shapes(*shapes), *sizes])
    if len(values.shape) > len(sizes) and values.shape[-len(sizes) - 1] > 1:  # a value for each that the mask picks
        return math.prod([*whole, values.shape[-len(sizes) - 1], *sizes])
    return math.prod([*whole, max(map(math.prod, shapes)), *sizes])


@rule("index_copy index_put _index_put_impl index_add scatter scatter_add scatter_reduce masked_scatter")
def _scatter(call: Call) -> Kernel:
    """In place it touches only the elements that it is given. Otherwise it copies the rest too."""
    if not call.written:
        return _by_work(call)
    target, *given = call.inputs
    most = max((ref.elements for ref in given), default=0)
    elements = _elements_put(call) if "index_put" in call.name else most
    touched = min(target.bytes, elements * target.dtype.itemsize)
    accumulates = "add" in call.name or "reduce" in call.name or call.arguments.get("accumulate")
    key = "update_bytes" if accumulates else "write_bytes"
    return Kernel("custom", call.inputs, {"read_bytes": f"{_bytes(given)} B", key: f"{touched} B"})


@rule("cat stack")
def _concat(call: Call) -> Kernel:
    if call.name == "stack":
        return Kernel("concat", refs_in(call.arguments["tensors"]), {"dims": [0]})
    return Kernel("concat", [ref for ref in refs_in(call.arguments["tensors"]) if ref.elements],
                  {"dims": [call.arguments.get("dim", 0)]})


@rule("clone _to_copy lift_fresh_copy")
def _copy(call: Call) -> Kernel:
    dtype = call.outputs[0].dtype
    if dtype == call.inputs[0].dtype:
        return Kernel("copy", call.inputs)
    return Kernel("cast", call.inputs, {"dtype": format_of(dtype)})


@rule("copy")
def _overwrite(call: Call) -> Kernel:
    """It does not read what it overwrites."""
    return _by_work(call, read=_bytes(call.inputs[1:]))


@rule("empty empty_like empty_strided empty_permuted new_empty new_empty_strided")
def _allocation(call: Call) -> Kernel:
    return Kernel("view", [])


@rule("zeros ones full zeros_like ones_like full_like new_zeros new_ones new_full arange linspace eye scalar_tensor "
      "rand randn randint rand_like randn_like fill zero normal uniform bernoulli")
def _fill(call: Call) -> Kernel:
    return Kernel("pointwise", call.written)


@rule("native_layer_norm_backward _fused_rms_norm_backward _softmax_backward_data _log_softmax_backward_data "
      "native_batch_norm native_batch_norm_backward _native_batch_norm_legit _native_batch_norm_legit_no_training "
      "native_group_norm native_group_norm_backward embedding_dense_backward nll_loss_backward mse_loss "
      "mse_loss_backward slice_backward select_backward slice_scatter select_scatter constant_pad_nd flip roll repeat "
      "tril triu cumsum glu glu_backward max_pool2d_with_indices max_pool2d_with_indices_backward avg_pool2d "
      "avg_pool2d_backward _adaptive_avg_pool2d _adaptive_avg_pool2d_backward upsample_nearest2d "
      "upsample_nearest2d_backward upsample_bilinear2d upsample_bilinear2d_backward")
def _one_pass(call: Call) -> Kernel:
    """These stream through their operands once, but not element by element, so they never fuse."""
    return _by_work(call, vector_ops=4 * max(ref.elements for ref in call.inputs + call.outputs))


UNARY = {"neg", "relu", "atan", "sin", "silu", "gelu", "clamp"}
TRANSCENDENTAL = {"exp", "log", "log1p", "cos", "tanh", "sigmoid", "erf", "pow", "sqrt", "rsqrt", "softplus", "mish",
                  "elu", "silu_backward", "gelu_backward", "native_dropout"}


@rule("native_dropout native_dropout_backward masked_fill floor_divide softplus_backward leaky_relu_backward "
      "elu_backward hardswish hardswish_backward hardtanh_backward hardsigmoid_backward mish_backward polar complex")
def _pointwise(call: Call) -> Kernel:
    name, inputs = call.name.removesuffix("_"), call.inputs
    if name in UNARY and len(inputs) == 1 or name in ("add", "sub", "mul") and len(inputs) == 2:
        return Kernel(name, inputs)
    return Kernel("pointwise", inputs, {"ops_per_element": 8} if name in TRANSCENDENTAL else {})


COLLECTIVES = {"all_reduce": "all_reduce all_reduce_coalesced allreduce allreduce_coalesced",
               "all_gather": "all_gather_into_tensor all_gather_into_tensor_coalesced all_gather_into_tensor_out "
                             "_allgather_base allgather",
               "reduce_scatter": "reduce_scatter_tensor reduce_scatter_tensor_coalesced _reduce_scatter_base",
               "all_to_all": "all_to_all_single alltoall_base shard_dim_alltoall"}


def _group_of(call: Call) -> dict[str, int]:
    group = call.arguments.get("group_name", call.arguments.get("process_group"))
    if isinstance(group, str):
        group = torch.distributed.distributed_c10d._resolve_process_group(group)
    elif isinstance(group, torch.ScriptObject):
        group = torch.distributed.ProcessGroup.unbox(group)
    ranks = sorted(torch.distributed.get_process_group_ranks(group))
    stride = ranks[1] - ranks[0] if len(ranks) > 1 else 1
    if ranks != list(range(ranks[0], ranks[-1] + 1, stride)):
        raise CaptureError(f"{call.op} runs on the ranks {ranks}, but those of a group must be evenly spaced")
    return {"size": len(ranks)} | ({"stride": stride} if stride > 1 else {})


@rule(" ".join(COLLECTIVES.values()))
def _collective(call: Call) -> Kernel:
    kind = next(kind for kind, names in COLLECTIVES.items() if call.name.removesuffix("_") in names.split())
    group = _group_of(call)
    sent = [ref for ref in call.inputs if kind == "all_reduce" or ref not in call.written]
    # A buffer that takes the result is an input too, so that the collective follows its last use, and moves no bytes.
    keys: dict[str, Any] = {"group": group}
    if sent != call.inputs:
        keys["bytes"] = f"{_bytes(sent) * (group['size'] if kind == 'all_gather' else 1)} B"
    parts = group["size"] if kind == "reduce_scatter" else 1
    inputs = [ref if ref.shape and ref.shape[0] % parts == 0 or parts == 1
              else replace(ref, shape=(ref.elements * parts,), strides=(1,)) for ref in call.inputs]
    splits = {size for side in ("input", "output") for size in call.arguments.get(f"{side}_split_sizes") or []}
    doubt = "its split sizes differ, but it is priced as if each rank got an equal share of its input"
    return Kernel(kind, inputs, keys, doubt if len(splits) > 1 else "",
                  accepts=lambda other: bool(other.shape) and other.shape[0] % parts == 0)


def _is_pointwise(call: Call) -> bool:
    """PyTorch leaves the tag off some in-place forms."""
    plain = getattr(torch.ops.aten, call.name.removesuffix("_"), None) if call.written else None
    return torch.Tag.pointwise in getattr(plain, call.op._overloadname, call.op).tags


def is_product(call: Call) -> bool:
    return RULES.get(call.name.removesuffix("_")) in (_matmul, _attention, _convolution)


def _doubt_of_precision(call: Call, kernel: Kernel) -> str:
    if all(ref.dtype != torch.float32 for ref in kernel.inputs[:2]):
        return ""
    if call.under_autocast:
        return "autocast does nothing on the meta device, so it is priced in fp32; cast the module instead"
    backend = torch.backends.cudnn.conv if "mma_ops" in kernel.keys else torch.backends.cuda.matmul
    if ("mma_ops" in kernel.keys or kernel.kind == "matmul") and backend.fp32_precision == "tf32":
        return "it is priced in fp32, but PyTorch runs it in TF32 where a GPU has that, which is several times as fast"
    return ""


def kernel_of(call: Call) -> Kernel:
    if call.is_bound:
        return Kernel("opaque", call.inputs, doubt=(
            "the shape of its result depends on data, and is taken to be the largest, so the time and memory of all "
            "that works on it may be many times too high; it is itself priced by the bytes of its operands"))
    is_pytorchs = call.op.namespace in ("aten", "c10d", "_c10d_functional", "_dtensor")
    found = RULES.get(call.name.removesuffix("_")) if is_pytorchs else None
    if found in (None, _reduction) and _is_pointwise(call):  # max is one of two tensors too
        found = _pointwise
    if found:
        kernel = found(call)
        return replace(kernel, doubt=_doubt_of_precision(call, kernel)) if is_product(call) else kernel
    if "c10d" in call.op.namespace:
        raise CaptureError(f"{call.op} is not one of the collectives that can be captured: {', '.join(COLLECTIVES)}")
    return Kernel("opaque", call.inputs, doubt="it is unknown, so it is priced by the bytes of its operands")
