"""The operators that PyTorch spells out on the meta device, where a GPU has one kernel for each."""
import contextlib
from collections.abc import Iterator
from typing import Any

import torch

from .trace import CaptureError

aten = torch.ops.aten


def _attention_axes(query: Any, key: Any, value: Any, mask: Any, enable_gqa: bool) -> tuple[int, ...]:
    """The result's axes before its tokens. The meta kernels check none of this."""
    def refusal(cause: str) -> CaptureError:
        return CaptureError(f"scaled_dot_product_attention cannot take the query {list(query.shape)}, the key "
                            f"{list(key.shape)} and the value {list(value.shape)}: {cause}")

    if min(query.dim(), key.dim(), value.dim()) < 2 + enable_gqa:
        raise refusal("they have too few axes")
    if query.shape[-1] != key.shape[-1]:
        raise refusal("the head sizes of the query and the key differ")
    if key.shape[-2] != value.shape[-2]:
        raise refusal("the lengths of the key and the value differ")
    if enable_gqa and any(query.shape[-3] % each.shape[-3] for each in (key, value)):
        raise refusal("the heads of the key and the value must divide the query's")
    leads = [(*each.shape[:-3], 1) if enable_gqa else each.shape[:-2] for each in (key, value)]
    try:
        lead = tuple(torch.broadcast_shapes(query.shape[:-2], *leads))
    except RuntimeError:
        raise refusal("their batches or heads differ, and fewer heads need enable_gqa=True") from None
    scores = (*lead, query.shape[-2], key.shape[-2])
    if mask is not None and (mask.dim() > len(scores) or any(
            size not in (1, wanted) for size, wanted in zip(mask.shape[::-1], scores[::-1]))):
        raise refusal(f"the mask {list(mask.shape)} does not broadcast to {list(scores)}")
    return lead


def _attention(query: Any, key: Any, value: Any, attn_mask: Any = None, dropout_p: float = 0.0, is_causal: bool = False,
               *, scale: float | None = None, enable_gqa: bool = False) -> Any:
    lead = _attention_axes(query, key, value, attn_mask, enable_gqa)
    query = query.expand(*lead, -1, -1)
    if any(each.dim() != 4 for each in (query, key, value)):
        query, key, value = (each.reshape(1, -1, *each.shape[-2:]) for each in (query, key, value))
    key, value = (each.expand(query.shape[0], -1, -1, -1) for each in (key, value))
    kernel = aten._scaled_dot_product_cudnn_attention
    if attn_mask is not None and attn_mask.requires_grad and torch.is_grad_enabled():
        # Only this kernel gives a bias its gradient. It takes a bias, a key and a value for every head.
        kernel = aten._scaled_dot_product_efficient_attention
        attn_mask = attn_mask.expand(*lead, query.shape[2], key.shape[2]).reshape(*query.shape[:3], -1)
        key, value = (each[:, :, None].expand(-1, -1, query.shape[1] // each.shape[1], -1, -1).flatten(1, 2)
                      for each in (key, value))
    result = kernel(query, key, value, attn_mask, True, dropout_p, is_causal)[0]
    return result.reshape(*lead, *result.shape[-2:])


def _dropout(tensor: Any, share: float, train: bool) -> Any:
    return aten.native_dropout(tensor, share, train)[0] if train and share > 0 else tensor


class _RmsNorm(torch.autograd.Function):
    @staticmethod
    def forward(saved: Any, tensor: Any, shape: list[int], weight: Any, eps: float | None) -> Any:
        with torch._C._AutoDispatchBelowAutograd():
            result, scales = aten._fused_rms_norm(tensor, shape, weight, eps)
        saved.save_for_backward(tensor, scales, weight)
        saved.shape = shape
        return result

    @staticmethod
    def backward(saved: Any, gradient: Any) -> Any:
        tensor, scales, weight = saved.saved_tensors
        wanted = [saved.needs_input_grad[0], saved.needs_input_grad[2]]
        of_tensor, of_weight = aten._fused_rms_norm_backward(gradient, tensor, saved.shape, scales, weight, wanted)
        return of_tensor, None, of_weight, None


def _rms_norm(tensor: Any, shape: list[int], weight: Any = None, eps: float | None = None) -> Any:
    return _RmsNorm.apply(tensor, shape, weight, eps)


def _rms_norm_results(tensor: Any, shape: list[int], *_: Any) -> Any:
    rows = [*tensor.shape[:-len(shape)], *[1] * len(shape)]
    return tensor.new_empty(tensor.shape), tensor.new_empty(rows, dtype=torch.float32)


def _rms_norm_gradients(_: Any, tensor: Any, shape: list[int], scales: Any, weight: Any, mask: list[bool]) -> Any:
    return tensor.new_empty(tensor.shape) if mask[0] else None, weight.new_empty(weight.shape) if mask[1] else None


FUSED = {aten.scaled_dot_product_attention.default: _attention, aten.dropout.default: _dropout,
         aten.rms_norm.default: _rms_norm}
SHAPE_RULES = {aten._fused_rms_norm.default: _rms_norm_results,
               aten._fused_rms_norm_backward.default: _rms_norm_gradients}


@contextlib.contextmanager
def fused_kernels() -> Iterator[None]:
    with torch.library._scoped_library("aten", "IMPL") as library:
        for op, kernel in FUSED.items():
            library.impl(op, kernel, "AutogradMeta")
        yield
