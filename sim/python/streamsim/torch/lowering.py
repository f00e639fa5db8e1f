"""Writes a trace as a scenario's `graph`.

A storage stands for a buffer, and the operator that wrote it last holds its value. A view is written only where an
operator reads a buffer in another shape than that, so a chain of views is one operator at most.
"""
import itertools
import json
from dataclasses import dataclass, field
from typing import Any

from .operators import Kernel, format_of, kernel_of
from .trace import Call, Leaf, Ref, Scope, Trace

Json = dict[str, Any]


def _type_of(ref: Ref) -> Json:
    strides = {} if ref.is_row_major else {"strides": list(ref.strides)}
    return {"shape": list(ref.shape) or [1], **strides, "dtype": format_of(ref.dtype)}


def _declared(leaf: Leaf) -> Json:
    return _type_of(leaf.ref) | ({"weight": True} if leaf.is_weight else {})


class Names:
    def __init__(self, taken: set[str] | None = None) -> None:
        self._taken = taken or set()
        self._next: dict[str, int] = {}

    def unique(self, wanted: str) -> str:
        name = wanted
        while name in self._taken:
            self._next[wanted] = self._next.get(wanted, 1) + 1
            name = f"{wanted}_{self._next[wanted]}"
        self._taken.add(name)
        return name


@dataclass(eq=False)
class Block:
    """A stretch of calls: a run of a layer, or what lies between two. Its names leave out the layer's."""

    name: str
    scope: Scope
    names: Names
    inputs: Json = field(default_factory=dict)
    ops: list[Json] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    feed: dict[str, str] = field(default_factory=dict)
    views: dict[tuple["Value", Ref], str] = field(default_factory=dict)

    def local(self, path: str) -> str:
        return f"{path}.".removeprefix(f"{self.scope.layer}.").removesuffix(".")

    def body(self) -> Json:
        return {"inputs": self.inputs, "ops": self.ops} | ({"outputs": self.outputs} if self.outputs else {})


@dataclass(frozen=True, eq=False)
class Value:
    block: Block | None  # none for an input of the graph
    name: str
    ref: Ref
    is_weight: bool = False


class Lowering:
    def __init__(self, trace: Trace, by_layer: bool) -> None:
        self.doubts = dict(trace.doubts)
        self.names: list[str] = []  # of the operator of each call, in its block
        self._trace = trace
        self._by_layer = by_layer
        self._values: dict[int, Value] = {}  # by storage
        self._inputs: Json = {}
        self._blocks: list[Block] = []
        self._kernels = [kernel_of(call) for call in trace.calls]
        self._owned = self._declare_leaves()
        self._lower()

    def _declare_leaves(self) -> dict[int, Leaf]:
        """Declares the graph's inputs, and returns the weights that belong to a layer."""
        owned, made, names = {}, set(), Names()

        def declare(leaf: Leaf) -> None:
            value = self._values[leaf.ref.storage] = Value(None, names.unique(leaf.name), leaf.ref, leaf.is_weight)
            self._inputs[value.name] = _declared(leaf)

        for call, kernel in zip(self._trace.calls, self._kernels):
            for ref in kernel.inputs:
                if ref.storage in made:
                    continue
                made.add(ref.storage)
                leaf = self._leaf_behind(ref)
                if self._by_layer and leaf.is_weight and leaf.name.startswith(call.scope.layer + "."):
                    owned[ref.storage] = leaf
                else:
                    declare(leaf)
            made |= {ref.storage for ref in call.outputs}
        for storage, leaf in self._trace.leaves.items():  # a weight that no kernel reads still takes its memory
            if leaf.is_weight and storage not in made and leaf.ref.elements and self._trace.storages[storage].nbytes():
                declare(self._leaf_behind(leaf.ref))
        return owned

    def _leaf_behind(self, ref: Ref) -> Leaf:
        """In the shape in which it is first read, if that is all of it, which spares a view of each weight."""
        size = self._trace.storages[ref.storage].nbytes()
        flat = Ref(ref.storage, (size // ref.dtype.itemsize,), (1,), ref.dtype)
        leaf = self._trace.leaves.get(ref.storage, Leaf("constant", flat))
        whole = next((each for each in (ref, leaf.ref) if each.bytes == size), flat)
        return Leaf(leaf.name, whole, leaf.is_weight)

    def _lower(self) -> None:
        def stretch(pair: tuple[Call, Kernel]) -> Scope:
            scope = pair[0].scope
            return Scope("", scope.layer, scope.index, scope.backward) if self._by_layer else Scope()

        names = Names()
        for scope, pairs in itertools.groupby(zip(self._trace.calls, self._kernels), stretch):
            name = names.unique((scope.layer or "main") + "_backward" * scope.backward)
            self._blocks.append(Block(name, scope, Names(set(self._inputs))))
            for call, kernel in pairs:
                self._add(self._blocks[-1], call, kernel)

    def _value(self, block: Block, storage: int) -> Value:
        if leaf := self._owned.pop(storage, None):
            value = self._values[storage] = Value(block, block.names.unique(block.local(leaf.name)), leaf.ref, True)
            block.inputs[value.name] = _declared(leaf)
        return self._values[storage]

    def _bring(self, block: Block, value: Value) -> str:
        """Its name in the block. Those of a layer go by their order, which equal layers share."""
        if value.block is block or not self._by_layer:
            return value.name
        if (value, value.ref) not in block.views:
            keeps_name = value.block is None and not block.scope.layer
            name = block.views[value, value.ref] = value.name if keeps_name else block.names.unique("in")
            block.inputs[name] = _declared(Leaf(name, value.ref, value.is_weight))
            if not keeps_name:
                block.feed[name] = f"{value.block.name}.{value.name}" if value.block else value.name
            self._keep(value)
        return block.views[value, value.ref]

    def _read(self, block: Block, ref: Ref, kernel: Kernel | None = None) -> str:
        value = self._value(block, ref.storage)
        name, whole = self._bring(block, value), value.ref
        if (whole.offset, whole.dtype, whole.elements) == (ref.offset, ref.dtype, ref.elements):
            is_reshaped = whole.is_row_major and ref.is_row_major
            if _type_of(whole) == _type_of(ref) or is_reshaped and kernel and kernel.accepts(whole):
                return name
        if (value, ref) not in block.views:
            view = block.views[value, ref] = block.names.unique(f"{name}_view")
            block.ops.append({"name": view, "op": "view", "inputs": [name], "outputs": [_type_of(ref)]})
        return block.views[value, ref]

    def _add(self, block: Block, call: Call, kernel: Kernel) -> None:
        inputs = [self._read(block, ref, None if place else kernel) for place, ref in enumerate(kernel.inputs)]
        name = block.names.unique(".".join(filter(None, (block.local(call.scope.module), call.name.strip("_")))))
        if kernel.traffic:
            inputs.append(block.names.unique(f"{name}_bias"))
            block.ops.append({"name": inputs[-1], "op": "custom", "inputs": inputs[:-1], **kernel.traffic,
                              "outputs": [{"shape": [1], "dtype": "bool"}]})
        op: Json = {"name": name, "op": kernel.kind, **({"inputs": inputs} if inputs else {}), **kernel.keys}
        outputs = call.outputs
        storages = [ref.storage for ref in kernel.inputs]
        if call.written and outputs[0].storage in storages:
            place = storages.index(outputs[0].storage)
            op["in_place"] = inputs[place]
            if len(outputs) == len(inputs):  # then each output is taken to stand for the input in its place
                outputs.insert(place, outputs.pop(0))
        block.ops.append(op | {"outputs": [_type_of(ref) for ref in outputs]})
        self.names.append(name)
        for place, ref in enumerate(outputs):
            self._values[ref.storage] = Value(block, f"{name}.{place}" if len(outputs) > 1 else name, ref)
        if kernel.doubt:
            self.doubts[f"{call.op}: {kernel.doubt}."] = None

    @staticmethod
    def _keep(value: Value) -> None:
        if value.block and value.name not in value.block.inputs and value.name not in value.block.outputs:
            value.block.outputs.append(value.name)

    def graph(self, results: list[Ref]) -> Json:
        for ref in results:
            if ref.storage in self._values:
                self._keep(self._values[ref.storage])
        if not self._by_layer:
            return self._blocks[0].body() | {"inputs": self._inputs}
        blocks: Json = {}
        first_of: dict[str, str] = {}  # by its text, the name of the first block like it
        calls = []
        for block in self._blocks:
            block.outputs.sort()
            name = first_of.setdefault(json.dumps(block.body()), block.name)
            blocks.setdefault(name, block.body())
            keys = {"layer": block.scope.index, "backward": block.scope.backward or None, "feed": block.feed or None}
            given = {key: value for key, value in keys.items() if value is not None}
            calls.append({"name": block.name, "block": name} | given)
        return {"inputs": self._inputs, "blocks": blocks, "calls": calls}
