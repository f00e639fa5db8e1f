"""A module as an FX graph of ATen calls, which shares its weights."""
from typing import Any

import torch
from torch.fx import GraphModule
from torch.fx.experimental.proxy_tensor import make_fx
from torch.fx.graph import _PyTreeCodeGen, _PyTreeInfo
from torch.fx.node import has_side_effect
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import is_traceable_wrapper_subclass

from .capturing import as_module
from .trace import CaptureError


def _types_of(tensors: Any) -> str:
    return ", ".join(f"{tensor.dtype} {list(tensor.shape)}" for tensor in tensors)


@has_side_effect
def guard(expected: str, *tensors: torch.Tensor) -> None:
    """The trace has its sizes written in, and unlike torch.export, make_fx does not check them."""
    if _types_of(tensors) != expected:
        raise RuntimeError(f"the module was scheduled for {expected}, not for {_types_of(tensors)}")
    if torch.is_grad_enabled():
        raise RuntimeError("a module scheduled under DTensor has no backward pass; call it under torch.no_grad()")


def _of_shards(module: torch.nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> GraphModule:
    """Traced below DTensor, and so below autograd, which would add the collectives of the backward pass."""
    leaves, in_spec = pytree.tree_flatten((args, kwargs))
    if not all(torch.is_tensor(leaf) and not is_traceable_wrapper_subclass(leaf) for leaf in leaves):
        raise CaptureError("a module under DTensor can be scheduled only for arguments that are plain tensors")
    out_specs = []

    def flat(*tensors: torch.Tensor) -> list[Any]:
        positional, named = pytree.tree_unflatten(tensors, in_spec)
        results, out_spec = pytree.tree_flatten(module(*positional, **named))
        if any(map(is_traceable_wrapper_subclass, results)):
            raise CaptureError("a module under DTensor must give plain tensors to be scheduled; see use_local_output")
        out_specs.append(out_spec)
        return results

    with torch.no_grad():
        traced = make_fx(flat, tracing_mode="fake", _allow_non_fake_inputs=True)(*leaves)
    names = [f"arg{place}" for place in range(len(args))] + list(kwargs)
    traced.graph.set_codegen(_PyTreeCodeGen(_PyTreeInfo(names, in_spec, out_specs[0])))
    with traced.graph.inserting_before(next(node for node in traced.graph.nodes if node.op != "placeholder")):
        traced.graph.call_function(guard, (_types_of(leaves), *traced.graph.find_nodes(op="placeholder")))
    traced.recompile()
    return traced


def graph_module(module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> GraphModule:
    if isinstance(module, torch.export.ExportedProgram):
        return module.module()
    module = as_module(module)
    if any(hasattr(weight, "device_mesh") for weight in module.parameters()):  # which torch.export cannot trace
        return _of_shards(module, args, kwargs)
    return torch.export.export(module, args, kwargs).module()
