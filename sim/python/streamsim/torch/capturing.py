"""A module as a scenario's `graph`."""
import contextlib
import copy
import inspect
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch
import torch.export.passes
from torch.nn.utils.stateless import _reparametrize_module
from torch.utils import _pytree as pytree

from ..errors import ScenarioWarning
from .lowering import Json, Lowering
from .recorder import META, CaptureError, Recorder, fused_kernels, tensors_in
from .scopes import Scopes
from .trace import Ref, Trace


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


@contextlib.contextmanager
def _without_gradients(tensors: list[torch.Tensor]) -> Iterator[None]:
    """Those that they have come back afterwards."""
    gradients = [tensor.grad for tensor in tensors]
    for tensor in tensors:
        tensor.grad = None
    try:
        yield
    finally:
        for tensor, gradient in zip(tensors, gradients):
            tensor.grad = gradient


@contextlib.contextmanager
def _restoring(module: torch.nn.Module) -> Iterator[None]:
    """What a forward pass caches in its module would otherwise stay there, on the meta device."""
    states = [(state, dict(state)) for each in module.modules() for state in (vars(each), each._buffers)]
    try:
        yield
    finally:
        for state, before in states:
            state.clear()
            state.update(before)


def _run_backward(result: Any) -> None:
    """From the loss if there is one. A copy of each result stands for the gradient that would come back for it."""
    roots = [leaf for leaf in pytree.tree_leaves(result) if isinstance(leaf, torch.Tensor) and leaf.requires_grad]
    if not roots:
        raise CaptureError("backward=True needs a result that depends on a weight or an input with requires_grad")
    roots = [root for root in roots if root.dim() == 0] or roots
    torch.autograd.backward(roots, [root.detach().clone() for root in roots])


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
    with torch.inference_mode(False), torch.set_grad_enabled(backward):
        named = [*module.named_parameters(), *module.named_buffers()]
        weights = {name: recorder.leaf(name, tensor, is_weight=True) for name, tensor in named}
        real = {name: weights[name] for name, tensor in named if not tensor.is_meta}
        args, kwargs = _stand_ins(recorder, module, as_arguments(args), kwargs or {})
        leaves = [one for one in pytree.tree_leaves((weights, args, kwargs)) if torch.is_tensor(one) and one.is_leaf]
        with (_restoring(module), _reparametrize_module(module, real, tie_weights=True), _without_gradients(leaves),
              scopes.following(module), fused_kernels(), recorder):
            result = module(*args, **kwargs)
            if backward:
                scopes.start_backward()
                _run_backward(result)
            kept = (result, [leaf.grad for leaf in leaves])
        results = [recorder.ref(tensor) for tensor in _held_by(kept, set())]

    has_layers = any(call.scope.index for call in recorder.trace.calls)
    graph, lowering = lowered(recorder.trace, results, has_layers)
    if has_layers and len(graph["blocks"]) == len(graph["calls"]):  # none repeats, and blocks would only limit rewrites
        graph, lowering = lowered(recorder.trace, results, by_layer=False)
    for doubt in lowering.doubts:
        warnings.warn(doubt, ScenarioWarning, stacklevel=2)
    return graph
