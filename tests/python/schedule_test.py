"""No test here has a GPU. Streams are stood in for by vector clocks, which find any race that a GPU could have."""
import contextlib
import copy
import random
from collections import Counter

import pytest
import torch
import torch.distributed as dist
import torch.distributed._functional_collectives as collectives
from torch import nn
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module
from torch.utils._python_dispatch import TorchDispatchMode

import streamsim
from streamsim.torch import schedule, streams
from streamsim.torch.recorder import tensors_in

H100 = {"cluster": {"device": "h100-sxm"}}


def calls(module, function):
    return [node.args[1:] for node in module.graph.nodes if node.target is function]


class Stream:
    def __init__(self):
        self.clock = Counter()

    def record_event(self):
        return self.clock.copy()

    def wait_event(self, event):
        self.clock |= event

    def wait_stream(self, other):
        self.clock |= other.clock


class Device(TorchDispatchMode):
    """Fails where two streams touch one storage in no order, or one uses another's memory without saying so."""

    Stream = Stream

    def __init__(self):
        super().__init__()
        self.main = self.current = Stream()
        self.accesses, self.owners, self.tensors = {}, {}, []

    def current_stream(self, device):
        return self.current

    @contextlib.contextmanager
    def stream(self, stream):
        self.current = stream
        yield
        self.current = self.main

    def keep(self, tensor, stream):
        self.owners.setdefault(tensor.untyped_storage()._cdata, {self.main}).add(stream)

    def touch(self, tensor, writes):
        storage, clock = tensor.untyped_storage()._cdata, self.current.clock
        for stream, tick, wrote in self.accesses.setdefault(storage, []):
            assert clock[stream] >= tick or not (wrote or writes), "a race"
        self.accesses[storage].append((self.current, clock[self.current], writes))
        assert self.current in self.owners.get(storage, {self.current}), "memory that may be reused"

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        result = op(*args, **kwargs or {})
        self.tensors += tensors_in(result)
        if not op.is_view:
            self.current.clock[self.current] += 1
            read = {tensor.untyped_storage()._cdata for tensor in tensors_in(args)}
            for tensor in tensors_in(args):
                self.touch(tensor, op._schema.is_mutable and tensor is args[0])
            for tensor in tensors_in(result):
                if tensor.untyped_storage()._cdata not in read:
                    self.owners[tensor.untyped_storage()._cdata] = {self.current}
                    self.touch(tensor, True)
        return result


def checked(module, args, monkeypatch):
    device = Device()
    monkeypatch.setattr(streams, "_backend_of", lambda _: device)
    monkeypatch.setattr(streams, "_record_stream", device.keep)
    with device:
        args = [each.clone() for each in args]
        result = module(*args)
        for tensor in tensors_in(result) + args:
            tensor.clone()
    assert all(device.main.clock[stream] >= tick for each in device.accesses.values() for stream, tick, _ in each)
    return result


class Tangle(nn.Module):
    """Random branches, with views, writes in place and random numbers."""

    def __init__(self, seed):
        super().__init__()
        self.seed, self.linear = seed, nn.Linear(16, 16)

    def forward(self, x):
        dice, values = random.Random(self.seed), [x, x + 1]
        for _ in range(16):
            a, b = dice.choice(values), dice.choice(values[1:])
            values.append(dice.choice([
                lambda: a + b, lambda: a @ b / 16, lambda: self.linear(a.t()[None])[0], lambda: a.t(),
                lambda: b.neg_(), lambda: b[:8].mul_(0.5).repeat(2, 1), lambda: torch.dropout(a, 0.5, True),
                lambda: torch.cat(a.chunk(2)), lambda: a * torch.arange(16, device=a.device)])())
        return {"all": values[2:]}


@pytest.mark.parametrize("seed, policy", [*enumerate(["asap", "wavefront", "heft", "search", "asap", "asap"])])
def test_any_schedule_is_free_of_races_and_computes_the_same(seed, policy, monkeypatch):
    module, x = Tangle(seed).requires_grad_(False), torch.randn(16, 16)
    scheduled = schedule(module, (x,), H100 | {"schedule": {"policy": policy, "streams": {"compute": 3},
                                                            "sync_overhead": "0 us"}})
    assert calls(scheduled, streams.wait)
    torch.manual_seed(0)
    expected = module(x.clone())
    torch.manual_seed(0)
    torch.testing.assert_close(checked(scheduled, [x], monkeypatch), expected)

    for function, cause in ((streams.wait, "a race"), (streams.keep_alive, "reused")):
        broken = copy.deepcopy(scheduled)
        for node in broken.graph.find_nodes(op="call_function", target=function):
            broken.graph.erase_node(node)
        broken.recompile()
        with pytest.raises(AssertionError, match=cause):
            checked(broken, [x], monkeypatch)


def test_a_neg_and_an_all_reduce_share_one_event_on_the_comm_stream(eight_ranks):
    def step(x, y):
        return -x + collectives.all_reduce(y, "sum", dist.group.WORLD)

    args = torch.randn(2048, 2048), torch.randn(2048, 2048)
    module = schedule(step, args, H100)
    assert calls(module, streams.record) == [("comm0",)]
    assert [args[0] for args in calls(module, streams.wait)] == ["compute0"]
    assert [str(args[1]).split(".")[1] for args in calls(module, streams.run)] == ["all_reduce", "wait_tensor"]
    torch.testing.assert_close(module(*args), step(*args))


@pytest.mark.parametrize("policy", ["search", "asap"])
def test_a_plain_chain_is_left_as_it_is(policy):
    chain, x = nn.Sequential(nn.Linear(8, 8), nn.ReLU(), nn.Linear(8, 8)), torch.randn(2, 4, 8)
    scheduled = schedule(chain, (x,), H100 | {"schedule": {"policy": policy}})
    assert scheduled.code == torch.export.export(chain, (x,)).module().code


class Branches(nn.Module):
    def __init__(self):
        super().__init__()
        self.a, self.b, self.c, self.d = (nn.Linear(1024, 1024, bias=False) for _ in range(4))

    def forward(self, x, *, scale):
        return self.b(self.a(x).relu()) + self.d(self.c(x).relu()) * scale


def test_gradients_reach_the_modules_own_weights():
    module, x, scale = Branches(), torch.randn(4, 1024), torch.tensor(2.0)
    expected = torch.autograd.grad(module(x, scale=scale).sum(), module.a.weight)[0]
    scheduled = schedule(module, (x,), H100, kwargs={"scale": scale}, set={"schedule.policy": "asap"})
    scheduled(x, scale=scale).sum().backward()
    assert calls(scheduled, streams.wait)
    torch.testing.assert_close(module.a.weight.grad, expected)
    with pytest.raises(streamsim.ScenarioError, match="rewrites"):
        schedule(module, (x,), H100 | {"schedule": {"rewrites": {"comm_sms": 4}}}, kwargs={"scale": scale})


def test_a_module_under_dtensor_hides_a_collective(eight_ranks):
    module, x = Branches(), torch.randn(2048, 1024)
    parallelize_module(module, dist.init_device_mesh("cpu", (8,)), {
        "a": ColwiseParallel(), "b": RowwiseParallel(), "c": ColwiseParallel(), "d": RowwiseParallel()})
    scale = torch.tensor(2.0)
    scheduled = schedule(module, (x,), H100, kwargs={"scale": scale})
    assert ("comm0",) in calls(scheduled, streams.record)
    with torch.no_grad():
        module.a.weight.mul_(3)
        torch.testing.assert_close(scheduled(x, scale=scale), module(x, scale=scale))
    with pytest.raises(RuntimeError, match="no_grad"):
        scheduled(x, scale=scale)
    with torch.no_grad(), pytest.raises(RuntimeError, match=r"scheduled for .*\[2048, 1024\]"):
        scheduled(x.view(2, 1024, 1024), scale=scale)


@pytest.mark.parametrize("relay", [torch.Tensor.t_, lambda y: y.transpose_(0, 1), lambda y: y.unsqueeze_(0)])
def test_a_view_in_place_stays_behind_earlier_readers(relay):
    def step(x, w):
        y = x + 1
        before, beside = y @ w, (x @ w).relu()
        relay(y)
        return before, y @ w, beside

    args = torch.randn(64, 64), torch.randn(64, 64)
    scheduled = schedule(step, args, H100 | {"schedule": {"policy": "asap"}})
    assert calls(scheduled, streams.wait)
    torch.testing.assert_close(scheduled(*args), step(*args))


@pytest.mark.parametrize("policy", ["search", "asap"])
def test_a_collectives_input_is_overwritten_only_after_its_wait(eight_ranks, policy):
    def step(x, y):
        h = x + 1
        whole = collectives.wait_tensor(
            torch.ops._c10d_functional.all_gather_into_tensor(h, 8, dist.group.WORLD.group_name))
        return whole, h.mul_(2), y @ y

    args = [torch.empty(2048, 2048, device="meta") for _ in "xy"]
    module = schedule(step, args, H100, set={"schedule.policy": policy})
    nodes = list(module.graph.nodes)
    waited, write = (next(node for node in nodes if node.name == name) for name in ("wait_tensor", "mul_"))
    assert nodes.index(waited) < nodes.index(write)
    event = (write.meta["stream"], waited.next)
    assert write.meta["stream"] == waited.meta["stream"] or event in [
        node.args[1:] for node in nodes[:nodes.index(write)] if node.target is streams.wait]


def test_the_search_takes_no_rewrite_of_its_own(eight_ranks):
    def step(x, y):
        return collectives.all_reduce(x + 1, "sum", dist.group.WORLD) * 2, y @ y

    assert calls(schedule(step, [torch.empty(2048, 2048, device="meta") for _ in "xy"], H100), streams.wait)


def test_autocast_may_not_cache_its_casts():
    module, x, scale = Branches(), torch.randn(4, 1024), torch.tensor(2.0)
    scheduled = schedule(module, (x,), H100, kwargs={"scale": scale}, set={"schedule.policy": "asap"})
    with torch.autocast("cpu"), pytest.raises(RuntimeError, match="cache_enabled=False"):
        scheduled(x, scale=scale)
    with torch.autocast("cpu", cache_enabled=False):
        torch.testing.assert_close(scheduled(x, scale=scale), module(x, scale=scale))
