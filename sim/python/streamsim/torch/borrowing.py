"""Borrows the caller's modules and tensors for one run, and gives them back as they were."""
import contextlib
import threading
from collections.abc import Iterable, Iterator

import torch
from torch.nn.utils.stateless import _reparametrize_module
from torch.utils._python_dispatch import _disable_current_modes

from .recorder import Recorder
from .trace import CaptureError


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


class Loan(contextlib.ExitStack[bool | None]):
    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self._recorder = recorder
        self._modules: dict[int, torch.nn.Module] = {}  # these three are by id
        self._stand_ins: dict[int, torch.Tensor] = {}
        self._leaves: dict[int, torch.Tensor] = {}

    def take_module(self, module: torch.nn.Module, prefix: str = "") -> None:
        """Its real weights give way to stand-ins."""
        self._modules |= {id(each): each for each in module.modules()}
        named = dict([*module.named_parameters(), *module.named_buffers()])
        for name, tensor in named.items():
            if id(tensor) not in self._stand_ins:
                self._stand_ins[id(tensor)] = self._recorder.leaf(prefix + name, tensor, is_weight=True)
        real = {name: self._stand_ins[id(tensor)] for name, tensor in named.items() if not tensor.is_meta}
        self.enter_context(_restoring(module))
        self.enter_context(_reparametrize_module(module, real, tie_weights=True))
        self.take_gradients(self._stand_ins[id(tensor)] for tensor in named.values())

    def take_modules_as_they_run(self) -> None:
        """Such as those of a function's closure."""
        def take(module: torch.nn.Module, _: object) -> None:
            if id(module) not in self._modules and threading.get_ident() == thread:
                with _disable_current_modes(), torch.inference_mode(False):
                    self.take_module(module, f"{type(module).__name__}.")

        thread = threading.get_ident()
        self.enter_context(torch.nn.modules.module.register_module_forward_pre_hook(take))

    def take_gradients(self, tensors: Iterable[torch.Tensor]) -> None:
        """So that the backward pass starts with none."""
        for tensor in tensors:
            if not (tensor.is_leaf and tensor.requires_grad) or id(tensor) in self._leaves:
                continue
            if not tensor.is_meta:
                raise CaptureError(
                    f"a real tensor of shape {list(tensor.shape)} needs a gradient, but is neither an argument nor a "
                    "weight of a module that is called. Pass it as an argument, or put it on the meta device")
            self._leaves[id(tensor)] = tensor
            self.callback(setattr, tensor, "grad", tensor.grad)
            tensor.grad = None

    def gradients(self) -> list[torch.Tensor | None]:
        return [leaf.grad for leaf in self._leaves.values()]
