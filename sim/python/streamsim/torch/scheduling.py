"""A module as an FX graph that runs on the streams that the search chose.

The search orders kernels, and an FX node may be none or several. So each node takes the stream and the place of its
longest kernel, and the events are worked out again from what the nodes themselves read and write.
"""
import heapq
import warnings
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
from torch.fx import GraphModule, Interpreter, Node
from torch.utils import _pytree as pytree

from ..commands import Scenario, Settings, run
from ..errors import ScenarioError, ScenarioWarning
from ..estimators import Estimators
from ..results import Result
from . import streams
from .capturing import as_arguments, lowered
from .exporting import graph_module
from .fused import fused_kernels
from .recorder import META, Recorder, tensors_in
from .streams import MAIN
from .trace import refs_in


@dataclass(eq=False)
class Step:
    """A node that computes something."""

    node: Node
    kernels: range  # its calls in the trace
    needs: list["Step"]  # that must have ended
    follows: list["Step"]  # that must only have been launched
    made_by: dict[Node, list["Step"]]  # for each input, the steps that allocated its memory
    stream: str | None = None
    place: int = -1  # a node with no kernel goes as early as it can
    clock: dict[str, int] = field(default_factory=dict)  # by stream, the last tick known to have ended with this
    event: Node | None = None


class _Dependencies(Interpreter):
    """Runs the graph on the meta device, to find each node's kernels and the order that its memory asks for."""

    def __init__(self, module: GraphModule, recorder: Recorder) -> None:
        super().__init__(module, garbage_collect_values=False)
        self.steps: dict[Node, Step] = {}
        self._recorder = recorder
        self._makers: dict[int, Step] = {}  # these four are by storage
        self._writers: dict[int, Step] = {}
        self._readers: dict[int, list[Step]] = defaultdict(list)
        self._sent: dict[int, set[int]] = {}  # for a collective's result, what it reads until it is waited for
        self._last: dict[str, Step] = {}

    def fetch_args_kwargs_from_env(self, node: Node) -> Any:
        return pytree.tree_map_only(torch.device, lambda _: META, super().fetch_args_kwargs_from_env(node))

    def _storages(self, value: Any) -> list[int]:
        return [self._recorder.ref(tensor).storage for tensor in tensors_in(value)]

    def run_node(self, node: Node) -> Any:
        if node.op in ("placeholder", "get_attr"):
            return pytree.tree_map_only(
                torch.Tensor, lambda tensor: self._recorder.leaf(node.name, tensor, node.op == "get_attr"),
                super().run_node(node))
        calls, relaid = self._recorder.trace.calls, self._recorder.trace.relaid
        first, first_relaid = len(calls), len(relaid)
        with self._recorder:
            result = super().run_node(node)
        inputs = {each: self._storages(self.env[each]) for each in node.all_input_nodes}
        read = {storage for storages in inputs.values() for storage in storages}
        written = {ref.storage for call in calls[first:] for ref in call.written} | set(relaid[first_relaid:])
        written |= {ref.storage for call in calls[first:] if call.arguments.get("training")  # a schema that omits these
                    for ref in refs_in([call.arguments.get("running_mean"), call.arguments.get("running_var")])}
        self._sent |= {ref.storage: {each.storage for each in call.inputs}
                       for call in calls[first:] if "c10d" in call.op.namespace for ref in call.outputs}
        if node.target is torch.ops._c10d_functional.wait_tensor.default:
            written, read = read, read.union(*(self._sent.get(storage, ()) for storage in read))
        needs = [self.steps[each] for each in inputs if each in self.steps]
        needs += [self._writers[storage] for storage in read if storage in self._writers]
        needs += [reader for storage in written for reader in self._readers.pop(storage, [])]
        # Every rank must launch its collectives in one order, and one seed must give the same random numbers.
        ordered = {"collective" for call in calls[first:] if "c10d" in call.op.namespace}
        ordered |= {"random" for call in calls[first:] if torch.Tag.nondeterministic_seeded in call.op.tags
                    and call.arguments.get("dropout_p", "attention" not in call.name)}
        step = self.steps[node] = Step(
            node, range(first, len(calls)), needs, [self._last[kind] for kind in ordered if kind in self._last],
            {each: [self._makers[storage] for storage in storages if storage in self._makers]
             for each, storages in inputs.items()})
        self._last |= dict.fromkeys(ordered, step)
        self._writers |= dict.fromkeys(written, step)
        for storage in read - written:
            self._readers[storage].append(step)
        self._makers |= dict.fromkeys(set(self._storages(result)) - read, step)
        return result


def _launch_order(steps: list[Step]) -> list[Step]:
    """By their places, as far as the dependencies allow."""
    number = {step: index for index, step in enumerate(steps)}
    missing = {step: len(step.needs + step.follows) for step in steps}
    users = defaultdict(list)
    for step in steps:
        for earlier in step.needs + step.follows:
            users[earlier].append(step)
    ready = sorted((step.place, number[step]) for step in steps if not missing[step])
    order = []
    while ready:
        order.append(steps[heapq.heappop(ready)[1]])
        for user in users[order[-1]]:
            missing[user] -= 1
            if not missing[user]:
                heapq.heappush(ready, (user.place, number[user]))
    return order


class _Writer:
    """Moves the nodes to their places, with vector clocks to leave out the waits that others imply."""

    def __init__(self, module: GraphModule, order: list[Step], output: Step) -> None:
        self._graph = graph = module.graph
        self._end = output.node
        self._clocks: dict[str, dict[str, int]] = defaultdict(dict)
        self._ticks: dict[Step, int] = {}
        self._alive: set[tuple[str, Node]] = set()
        self._side = sorted({step.stream or MAIN for step in order} - {MAIN})
        inputs = [*graph.find_nodes(op="placeholder"), *graph.find_nodes(op="get_attr")]
        # Views of the inputs come before the fork, so that no stream has to wait for one.
        early = next(place for place, step in enumerate(order) if step.kernels)
        for step in order[:early]:
            self._launch(step)
        located = [node for node in inputs if node.op == "placeholder"] + inputs[-1:]
        with graph.inserting_before(self._end):
            self._streams = graph.create_node("call_function", streams.fork, (self._side, *located), name="streams")
        self._clocks |= {name: dict(self._clocks[MAIN]) for name in self._side}
        for step in order[early:]:
            self._launch(step)
        output.stream, output.needs = MAIN, order
        self._prepare(output, MAIN)

    def _call(self, function: Any, *args: Any) -> None:
        with self._graph.inserting_before(self._end):
            self._graph.call_function(function, (self._streams, *args))

    def _prepare(self, step: Step, stream: str) -> None:
        clock = self._clocks[stream]
        for earlier in sorted(step.needs, key=self._ticks.__getitem__, reverse=True):
            source = earlier.stream or MAIN
            if clock.get(source, 0) >= self._ticks[earlier]:
                continue
            if earlier.event is None:
                with self._graph.inserting_after(earlier.node):
                    earlier.event = self._graph.call_function(streams.record, (self._streams, source))
            self._call(streams.wait, stream, earlier.event)
            clock |= {name: max(tick, clock.get(name, 0)) for name, tick in earlier.clock.items()}
        for node, makers in step.made_by.items():
            homes = {maker.stream for maker in makers} or {MAIN}
            if homes != {stream} and node.op != "get_attr" and (stream, node) not in self._alive:
                self._alive.add((stream, node))
                self._call(streams.keep_alive, stream, node)

    def _launch(self, step: Step) -> None:
        if step.stream is None:
            step.stream = max(step.needs, key=self._ticks.__getitem__).stream if step.needs else MAIN
        stream, node = step.stream or MAIN, step.node
        self._prepare(step, stream)
        self._clocks[stream][stream] = self._ticks[step] = len(self._ticks) + 1
        step.clock = dict(self._clocks[stream])
        self._end.prepend(node)
        node.meta["stream"] = stream
        if stream != MAIN and isinstance(node.target, torch._ops.OpOverload):
            node.target, node.args = streams.run, (self._streams, stream, node.target, *node.args)


def _assign(steps: list[Step], names: list[str], found: Mapping[str, Any]) -> None:
    runs = [step for step in found["program"] if isinstance(step, dict) and "run" in step]
    places = {step["run"]: (place, step["stream"]) for place, step in enumerate(runs)}
    times = {op["name"]: op["end_s"] - op["start_s"] for op in found["ops"]}
    for step in steps:
        if step.kernels:
            step.place, step.stream = places[max((names[kernel] for kernel in step.kernels), key=times.__getitem__)]
        # A graph inside a node, such as a region under autocast, stays on the caller's stream.
        if step.kernels and not isinstance(step.node.target, torch._ops.OpOverload):
            step.stream = MAIN


def _search(simulate: Callable[..., Result], settings: Settings) -> Result:
    """The search may give collectives other SMs, which a module cannot do. Then it runs again, bound to no rewrites."""
    def is_rewritten(result: Result) -> bool:
        return any("rewrites" in step for step in result.to_dict()["program"])

    found = simulate(set=settings)
    if not is_rewritten(found):
        return found
    if is_rewritten(simulate(set={**settings, "schedule.policy": "serial"})):  # so the scenario itself asks for them
        raise ScenarioError("schedule() only puts kernels on streams, so it takes no rewrites", key="schedule.rewrites")
    return simulate(set={**settings, "schedule.rewrites": {}})


def schedule(module: Any, args: Sequence[Any], scenario: Scenario, *, kwargs: Mapping[str, Any] | None = None,
             set: Settings | None = None, estimators: Estimators | None = None) -> GraphModule:
    """The module through torch.export, with its streams, records and waits. It shares the module's weights.

    `scenario` has the `cluster`, and perhaps `schedule`, `software` and `timing`. Where the search gains nothing on
    one stream, the graph has no streams. `meta["streamsim"]` of the result has the simulated Result.
    """
    args, kwargs = as_arguments(args), dict(kwargs or {})
    exported = graph_module(module, args, kwargs)
    recorder = Recorder()
    dependencies = _Dependencies(exported, recorder)
    with torch.inference_mode(False), torch.no_grad(), fused_kernels():
        result = dependencies.run(*pytree.tree_leaves((args, kwargs)), enable_io_processing=False)
    graph, lowering = lowered(recorder.trace, [recorder.ref(tensor) for tensor in tensors_in(result)], by_layer=False)
    for doubt in lowering.doubts:
        warnings.warn(doubt, ScenarioWarning, stacklevel=2)

    # The module's kernels stay as they are, so the search may neither fuse nor cut them.
    fixed = {"graph": graph, "fusion": "none", "schedule.overlap": [], "schedule.pack_collectives": False}
    found = _search(partial(run, scenario, estimators=estimators, ops=True), {**(set or {}), **fixed})
    exported.meta["streamsim"] = found
    *steps, output = dependencies.steps.values()
    _assign(steps, lowering.names, found.to_dict())
    if len({step.stream for step in steps if step.kernels}) > 1:
        _Writer(exported, _launch_order(steps), output)
        exported.graph.lint()
        exported.recompile()
    return exported
