"""A module as a scenario's `graph`."""
import copy
import inspect
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch
import torch.export.passes
from torch.utils import _pytree as pytree

from ..errors import ScenarioWarning
from .backward import leaves_under, roots_of
from .borrowing import Loan
from .bounds import refuse_loops_over_experts
from .fused import fused_kernels
from .lowering import Json, Lowering
from .recorder import META, Recorder, tensors_in
from .scopes import Scopes
from .trace import CaptureError, Ref, Trace


class _Function(torch.nn.Module):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__()
        self.forward = function


def as_module(module: Any) -> torch.nn.Module:
    if isinstance(module, torch.export.ExportedProgram):
        return torch.export.passes.move_to_device_pass(copy.deepcopy(module), META).module()
    if not callable(module):
        raise TypeError(f"expected a module, a function or an ExportedProgram, not {type(module).__name__}")
    return module if isinstance(module, torch.nn.Module) else _Function(module)


def as_arguments(args: Any) -> tuple[Any, ...]:
    """A lone tensor would otherwise be unpacked along its first axis."""
    return (args,) if isinstance(args, torch.Tensor) else tuple(args)


def _stand_ins(recorder: Recorder, module: torch.nn.Module, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> Any:
    def named(name: str, value: Any) -> Any:
        return pytree.tree_map_only(torch.Tensor, lambda tensor: recorder.leaf(name, tensor), value)

    is_in_python = hasattr(module.forward, "__code__")
    names = list(inspect.signature(module.forward).parameters if is_in_python else []) or ["input"]
    return ([named(names[min(place, len(names) - 1)], value) for place, value in enumerate(args)],
            {name: named(name, value) for name, value in kwargs.items()})


def _held_by(result: Any, seen: set[int]) -> Iterator[torch.Tensor]:
    """Also in the attributes of objects, such as a cache of keys and values."""
    for leaf in pytree.tree_leaves(result):
        if isinstance(leaf, torch.Tensor):
            yield from (tensor for tensor in tensors_in(leaf) if tensor.is_meta)
        elif hasattr(leaf, "__dict__") and not callable(leaf) and not inspect.ismodule(leaf) and id(leaf) not in seen:
            seen.add(id(leaf))
            yield from _held_by(vars(leaf), seen)


def lowered(trace: Trace, results: list[Ref], by_layer: bool) -> tuple[Json, Lowering]:
    if not trace.calls:
        raise CaptureError("the module ran no kernel on its inputs or its weights")
    lowering = Lowering(trace, by_layer)
    return {"every_kernel": True} | lowering.graph(results), lowering


def capture(module: Any, args: Sequence[Any] = (), backward: bool = False, *,
            kwargs: Mapping[str, Any] | None = None) -> Json:
    """The kernels of module(*args, **kwargs) on one rank, as a dict for a scenario's `graph`.

    The module runs on the meta device, so neither it nor its tensors need values, and neither is changed.
    `backward` adds the backward pass. A ScenarioWarning names each operator that is priced only by its bytes.
    """
    module = as_module(module)
    scopes = Scopes()
    recorder = Recorder(scopes.current)
    with torch.inference_mode(False), torch.set_grad_enabled(backward), Loan(recorder) as loan:
        loan.take_module(module)
        loan.take_modules_as_they_run()
        args, kwargs = _stand_ins(recorder, module, as_arguments(args), kwargs or {})
        loan.take_gradients(filter(torch.is_tensor, pytree.tree_leaves((args, kwargs))))
        with scopes.following(module), fused_kernels(), recorder:
            result = module(*args, **kwargs)
            if backward:
                roots = roots_of(result)
                # A reentrant checkpoint hides its parameters from autograd until it runs again.
                loan.take_gradients([*leaves_under(roots), *recorder.parameters.values()])
                scopes.start_backward()
                # A copy of each root stands for the gradient that would come back for it.
                torch.autograd.backward(roots, [root.detach().clone() for root in roots])
        results = [recorder.ref(tensor) for tensor in _held_by((result, loan.gradients()), set())]

    refuse_loops_over_experts(recorder.trace)
    has_layers = any(call.scope.index for call in recorder.trace.calls)
    graph, lowering = lowered(recorder.trace, results, has_layers)
    if has_layers and len(graph["blocks"]) == len(graph["calls"]):  # none repeats, and blocks would only limit rewrites
        graph, lowering = lowered(recorder.trace, results, by_layer=False)
    for doubt in lowering.doubts:
        warnings.warn(doubt, ScenarioWarning, stacklevel=2)
    return graph
