"""Follows which submodule is running, in the forward pass and in the backward pass."""
import bisect
import contextlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import torch

from .trace import Scope

CONTAINERS = (torch.nn.ModuleList, torch.nn.ModuleDict, torch.nn.Sequential)


def _layers_of(module: torch.nn.Module) -> set[str]:
    """The members of a list that has several of their class. A bare Linear or ReLU is too small to be one."""
    layers = set()
    for path, container in module.named_modules():
        if isinstance(container, CONTAINERS):
            counts = Counter(type(child) for child in container._modules.values())
            layers |= {f"{path}.{name}".lstrip(".") for name, child in container.named_children()
                       if counts[type(child)] > 1
                       and (child._modules or not type(child).__module__.startswith("torch."))}
    return layers


class Scopes:
    def __init__(self) -> None:
        self._stack = [Scope()]
        self._layers_run = 0
        # Autograd numbers its nodes in order, so the forward pass is in one scope from each of these numbers on.
        self._first_nodes = [0]
        self._history = [Scope()]
        self._backward: Scope | None = None

    @contextlib.contextmanager
    def following(self, module: torch.nn.Module) -> Iterator[None]:
        layers = _layers_of(module)
        with contextlib.ExitStack() as hooks:
            for path, child in module.named_modules():
                enter = partial(self._enter, path, path in layers)
                hooks.enter_context(child.register_forward_pre_hook(enter, prepend=True))
                hooks.enter_context(child.register_forward_hook(self._leave, always_call=True))
            yield

    def start_backward(self) -> None:
        self._backward = Scope(backward=True)

    def current(self) -> Scope:
        if self._backward is None:
            return self._stack[-1]
        node = torch._C._current_autograd_node()
        if node is not None and not hasattr(node, "variable"):  # a weight's gradient is stored where it was made
            made_in = self._history[bisect.bisect_right(self._first_nodes, node._sequence_nr()) - 1]
            self._backward = replace(made_in, backward=True)
        # A checkpointed module runs again.
        return replace(self._backward, module=self._stack[-1].module or self._backward.module)

    def _enter(self, path: str, is_layer: bool, *_: object) -> None:
        scope = replace(self._stack[-1], module=path)
        if is_layer and not scope.layer:
            scope = Scope(path, path, self._layers_run)
            self._layers_run += 1
        self._stack.append(scope)
        self._mark()

    def _leave(self, *_: object) -> None:
        self._stack.pop()
        self._mark()

    def _mark(self) -> None:
        if self._backward is None:
            self._first_nodes.append(torch.autograd._get_sequence_nr())
            self._history.append(self._stack[-1])
