"""A module as an FX graph of ATen calls, which shares its weights."""
from typing import Any

import torch
from torch.fx import GraphModule
from torch.fx.experimental.proxy_tensor import make_fx
from torch.fx.graph import _PyTreeCodeGen, _PyTreeInfo
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import is_traceable_wrapper_subclass

from .capturing import as_module
from .recorder import CaptureError


def _refuse_gradients(*_: object) -> None:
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
    traced.recompile()
    traced.register_forward_pre_hook(_refuse_gradients)
    return traced


def graph_module(module: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> GraphModule:
    if isinstance(module, torch.export.ExportedProgram):
        return module.module()
    module = as_module(module)
    if any(hasattr(weight, "device_mesh") for weight in module.parameters()):  # which torch.export cannot trace
        return _of_shards(module, args, kwargs)
    return torch.export.export(module, args, kwargs).module()
