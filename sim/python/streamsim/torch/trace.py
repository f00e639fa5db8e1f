"""What a module did when it ran: its ATen calls, over tensors that are known by their storage and layout."""
import math
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.utils import _pytree as pytree


class CaptureError(RuntimeError):
    """The module does something that cannot be priced."""


@dataclass(frozen=True)
class Ref:
    """A tensor as it was when a call saw it. Views of one tensor have one `storage`."""

    storage: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: torch.dtype
    offset: int = 0

    @property
    def elements(self) -> int:
        return math.prod(self.shape)

    @property
    def bytes(self) -> int:
        """What repeats along an axis is stored once."""
        stored = math.prod(size for size, stride in zip(self.shape, self.strides) if stride or not size)
        return stored * self.dtype.itemsize

    @property
    def is_row_major(self) -> bool:
        return all(size == 1 or stride == math.prod(self.shape[axis + 1:])
                   for axis, (size, stride) in enumerate(zip(self.shape, self.strides)))


def refs_in(tree: Any) -> list[Ref]:
    return [leaf for leaf in pytree.tree_leaves(tree) if isinstance(leaf, Ref)]


@dataclass(frozen=True)
class Scope:
    """Where in the module a call was made."""

    module: str = ""  # the dotted path of the innermost one
    layer: str = ""  # the path of the repeated module around that, if any
    index: int | None = None  # of this run of a layer, among those of all layers
    backward: bool = False


@dataclass
class Call:
    op: Any  # an OpOverload
    arguments: dict[str, Any]  # by the names in its schema, with a Ref for each tensor
    result: Any
    written: list[Ref]  # the arguments that it changes
    scope: Scope
    is_bound: bool = False  # the shape of its result depends on data, and is the largest that it can be
    under_autocast: bool = False

    @property
    def name(self) -> str:
        return self.op.overloadpacket.__name__

    @property
    def inputs(self) -> list[Ref]:
        return [ref for ref in refs_in(self.arguments) if ref.elements]

    @property
    def outputs(self) -> list[Ref]:
        """What it changes comes first."""
        changed = {ref.storage for ref in self.written}
        made = [ref for ref in refs_in(self.result) if ref.storage not in changed]
        return [ref for ref in self.written + made if ref.elements]


@dataclass(frozen=True)
class Leaf:
    """A tensor that was there before the module ran."""

    name: str
    ref: Ref
    is_weight: bool = False


@dataclass
class Trace:
    calls: list[Call] = field(default_factory=list)
    leaves: dict[int, Leaf] = field(default_factory=dict)  # by storage
    storages: dict[int, torch.UntypedStorage] = field(default_factory=dict)  # kept, so that no number is used twice
    values: dict[int, torch.UntypedStorage] = field(default_factory=dict)  # of the leaves that were not on meta
    relaid: list[int] = field(default_factory=list)  # the storage of each tensor whose shape was changed in place
    doubts: dict[str, None] = field(default_factory=dict)  # about work that is in no call

    def value_of(self, wanted: Ref) -> torch.Tensor | None:
        """Runs the calls behind a tensor on the CPU. None where it depends on a tensor that has no values."""
        needed, calls = {wanted.storage}, []
        for call in reversed(self.calls):
            if any(ref.storage in needed for ref in call.outputs):
                needed |= {ref.storage for ref in call.inputs}
                calls.append(call)
        made = {ref.storage for call in calls for ref in call.outputs if ref not in call.written}
        if needed - made - self.values.keys() or any(call.is_bound or "c10d" in call.op.namespace for call in calls):
            return None
        memory = {storage: torch.UntypedStorage(self.storages[storage].nbytes(), device="cpu") for storage in needed}
        for storage in needed & self.values.keys():
            memory[storage].copy_(self.values[storage])

        def real(value: Any) -> Any:
            if not isinstance(value, Ref):
                return torch.device("cpu") if isinstance(value, torch.device) else value
            if not value.elements:
                return torch.empty(value.shape, dtype=value.dtype, device="cpu")
            empty = torch.empty(0, dtype=value.dtype, device="cpu")
            return empty.set_(memory[value.storage], value.offset, value.shape, value.strides)

        with torch.random.fork_rng(devices=[]):
            for call in reversed(calls):
                result = call.op(**pytree.tree_map(real, call.arguments))
                for ref, value in zip(pytree.tree_leaves(call.result), pytree.tree_leaves(result)):
                    if isinstance(ref, Ref) and ref.storage in needed and value.shape == ref.shape:
                        real(ref).copy_(value)
        return real(wanted)
