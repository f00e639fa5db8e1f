import re
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
import torch.distributed as dist
import torch.distributed._functional_collectives as collectives
import torch.nn.functional as F
import transformers
from torch import nn
from torch.distributed.tensor import Shard
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, SequenceParallel, parallelize_module
from torch.utils.checkpoint import checkpoint

import streamsim
from streamsim.torch import CaptureError, capture

pytestmark = pytest.mark.filterwarnings("error::streamsim.ScenarioWarning")
SERIAL = {"cluster": {"device": "h100-sxm"}, "schedule": {"policy": "serial"}}


def meta(*shape, dtype=torch.bfloat16, **options):
    return torch.empty(shape, dtype=dtype, device="meta", **options)


def run(graph, **keys):
    return streamsim.run(SERIAL | {"graph": graph} | keys, ops=True)


def products(graph):
    return sum(op["mma_ops"] for op in run(graph)["ops"])


def kinds(graph):
    return Counter(op["op"] for op in run(graph)["ops"] if op["op"] != "view")


class Mlp(nn.Module):
    def __init__(self, width=256):
        super().__init__()
        self.norm, self.up, self.down = nn.RMSNorm(width), nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x):
        return x + self.down(F.gelu(self.up(self.norm(x))))


def test_a_block_is_its_gpu_kernels_and_is_left_as_it_was():
    block, x = Mlp().bfloat16(), torch.randn(2, 8, 256).bfloat16()
    graph = capture(block, (x,))
    assert kinds(graph) == {"rms_norm": 1, "matmul": 2, "gelu": 1, "add": 1}
    assert products(graph) == 2 * 16 * 8 * 256**2
    assert products(capture(block, x, backward=True)) == 3 * products(graph)
    assert all(each.grad is None and each.device.type == "cpu" for each in block.parameters())
    assert run(graph)["memory.weights_bytes"] == 2 * sum(each.numel() for each in block.parameters())
    with torch.inference_mode():
        assert capture(block, (x,)) == graph
    assert kinds(capture(torch.inference_mode()(lambda x: block(x)), (x.to("meta"),))) == kinds(graph)
    assert kinds(capture(torch.export.export(block, (x,)), (x,))) == kinds(graph)
    assert streamsim.run(streamsim.to_yaml(SERIAL | {"graph": graph})).makespan_s == run(graph).makespan_s


def test_what_a_module_caches_does_not_stay():
    class Cached(nn.Module):
        table = None

        def forward(self, x):
            self.table = torch.ones_like(x) if self.table is None else self.table
            return F.silu(x) + self.table

    module, x = Cached(), torch.zeros(4, requires_grad=True)
    assert kinds(capture(module, (x,), backward=True)) == {"pointwise": 2, "silu": 1, "add": 1, "copy": 1}
    assert module(x).tolist() == [1] * 4


def test_a_checkpoint_runs_its_forward_pass_again():
    block, x = Mlp().bfloat16().to("meta"), meta(16, 256, requires_grad=True)
    assert products(capture(lambda x: checkpoint(block, x, use_reentrant=True), (x,), True)) == 4 * 2 * 16 * 8 * 256**2


@pytest.mark.parametrize("queries, keys, options, pairs", [
    (64, 64, {}, 64 * 64), (64, 64, {"is_causal": True}, 64 * 65 / 2), (1, 500, {}, 500),
    (8, 64, {"is_causal": True}, 8 * 9 / 2), (8, 64, {"attn_mask": meta(8, 64, dtype=torch.bool)}, 8 * 64)])
def test_attention_is_one_kernel(queries, keys, options, pairs):
    def attend(q, k, v):
        return F.scaled_dot_product_attention(q, k, v, enable_gqa=True, **options)

    args = meta(2, 8, queries, 192, requires_grad=True), meta(2, 2, keys, 192), meta(2, 2, keys, 128)
    assert kinds(capture(attend, args)) == {"attention": 1}
    assert products(capture(attend, args)) == 2 * 8 * pairs * 2 * (192 + 128)
    assert products(capture(attend, args, backward=True)) == 3.5 * products(capture(attend, args))


def test_products_and_convolutions_count_their_operations():
    batched = capture(lambda a, b: torch.einsum("bik,bjk->bij", a, b), (meta(3, 4, 8), meta(3, 16, 8)))
    assert products(batched) == 2 * 3 * 4 * 8 * 16
    x = meta(2, 16, 10, 10, requires_grad=True)
    convolution = nn.Conv2d(16, 32, 3, groups=2).bfloat16()
    assert products(capture(convolution, (x,))) == 2 * (2 * 32 * 8 * 8) * (8 * 9)
    assert products(capture(convolution, (x,), True)) == 3 * products(capture(convolution, (x,)))
    assert products(capture(nn.ConvTranspose2d(16, 4, 2, stride=2).bfloat16(), (x,))) == 2 * x.numel() * 4 * 4


@pytest.mark.parametrize("backward", [False, True])
@pytest.mark.parametrize("module, x", [
    (nn.TransformerEncoderLayer(64, 4, batch_first=True), meta(2, 8, 64)),
    (nn.Sequential(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(inplace=True), nn.MaxPool2d(2), nn.GroupNorm(2, 8),
                   nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(8, 2), nn.Softmax(0)), meta(2, 3, 16, 16)),
    (nn.Sequential(nn.Embedding(100, 16), nn.LayerNorm(16), nn.GLU(), nn.Tanh()), meta(2, 5, dtype=torch.int64)),
    (lambda x: torch.where(x > x.mean(), x.amax(0), x.sum(-1, keepdim=True))[1:, ::2].float().max(1).values.sum(),
     meta(8, 8, requires_grad=True)),
    (lambda x: torch.stack([x, torch.max(x, -x), F.pad(x, (1, -1))]).tril().cumsum(1).var(),
     meta(8, 8, requires_grad=True)),
])
def test_common_operators_are_known_and_fuse(module, x, backward):
    graph = capture(module.bfloat16() if isinstance(module, nn.Module) else module, (x,), backward)
    assert 0 < run(graph, fusion="reorder").makespan_s <= run(graph).makespan_s


def test_a_write_into_a_cache_moves_only_its_rows_and_comes_before_the_read():
    def step(cache, row, place):
        cache[:, 7] = row
        cache.index_copy_(1, place, row[:, None])
        return cache.sum()

    graph = capture(step, (meta(4, 1000, 64), meta(4, 64), meta(1, dtype=torch.int64)))
    ops = [op for op in run(graph, schedule={"policy": "asap"})["ops"] if op["op"] != "view"]
    assert [op["write_bytes"] for op in ops] == [512, 512, 2] and ops[2]["read_bytes"] == 512_000
    assert ops[0]["end_s"] <= ops[1]["start_s"] and ops[1]["end_s"] <= ops[2]["start_s"]


@torch.library.custom_op("tests::mystery", mutates_args=())
def mystery(x: torch.Tensor) -> torch.Tensor:
    return x.clone()


mystery.register_fake(torch.empty_like)


@pytest.mark.parametrize("function, name, written", [
    (mystery, "mystery", 1200), (torch.nonzero, "nonzero", 600 * 2 * 8), (lambda x: x[x > 0], "index", 1200)])
def test_an_unknown_operator_is_priced_by_its_bytes_and_named(function, name, written):
    with pytest.warns(streamsim.ScenarioWarning, match=name):
        graph = capture(function, (meta(20, 30),))
    with pytest.warns(streamsim.ScenarioWarning, match=f"'{name}' is opaque"):
        assert run(graph)["ops"][-1]["write_bytes"] == written
    assert streamsim.run(SERIAL | {"graph": graph}, estimators={"opaque": lambda op: 5}).makespan_s >= 5


def test_real_values_decide_branches_and_shapes():
    def routed(x, mask):
        rows = x[mask.logical_not()]
        assert torch.arange(3, device=x.device).tolist() == [0, 1, 2]
        return rows @ rows.T if mask.sum().item() == 1 else x + 1

    assert products(capture(routed, (meta(4, 8), torch.tensor([False, True, False, False])))) == 2 * 3 * 8 * 3
    with pytest.raises(CaptureError, match="real tensors"):
        capture(routed, (meta(4, 8), meta(4, dtype=torch.bool)))


def test_what_cannot_be_priced_is_refused():
    with pytest.raises(CaptureError, match="no kernel"):
        capture(nn.Flatten(), (meta(2, 3, 4),))
    with pytest.raises(CaptureError, match="requires_grad"):
        capture(torch.neg, (meta(2),), backward=True)
    with pytest.raises(CaptureError, match="float64"):
        capture(torch.mm, (meta(2, 2, dtype=torch.float64),) * 2)
    with pytest.warns(streamsim.ScenarioWarning, match="autocast"):
        capture(torch.autocast("cpu")(lambda x: x @ x), (meta(2, 2, dtype=torch.float32),))


@pytest.mark.parametrize("device", ["meta", "cpu"])
def test_tensor_parallelism_comes_out_sharded(eight_ranks, device):
    mesh = dist.init_device_mesh("cpu", (4, 2), mesh_dim_names=("tp", "dp"))["tp"]
    block = parallelize_module(Mlp().bfloat16().to(device), mesh, {"up": ColwiseParallel(), "down": RowwiseParallel()})
    graph = capture(block, (meta(2, 8, 256),), backward=True)
    assert products(graph) == 3 * 2 * 16 * 8 * 256**2 / 4
    assert [op["group"] for op in graph["ops"] if "group" in op] == [{"size": 4, "stride": 2}] * 2


def test_sequence_parallelism_gathers_and_scatters(eight_ranks):
    block = parallelize_module(Mlp().bfloat16().to("meta"), dist.init_device_mesh("cpu", (8,)), {
        "norm": SequenceParallel(sequence_dim=0), "up": ColwiseParallel(input_layouts=Shard(0)),
        "down": RowwiseParallel(output_layouts=Shard(0))})
    graph, moved = capture(block, (meta(16, 256),)), {}
    streamsim.run(SERIAL | {"graph": graph}, estimators=dict.fromkeys(
        ["all_gather", "reduce_scatter"], lambda op: moved.update({op.kind: (op.sizes["bytes"], op.ranks)})))
    assert moved == dict.fromkeys(["all_gather", "reduce_scatter"], (128 * 256 * 2, 8))
    assert run(graph, schedule={"rewrites": {"chunks": 2}}).makespan_s > 0  # each is next to its matmul


def test_plain_collectives(eight_ranks):
    def step(x):
        dist.all_reduce(x)
        whole = x.new_empty(128, 4)
        dist.all_gather_single(whole, x)
        dist.reduce_scatter_single(x, whole)
        return collectives.all_to_all_single(x, None, None, dist.group.WORLD) + 1

    moved = {}
    names = ["all_reduce", "all_gather", "reduce_scatter", "all_to_all"]
    streamsim.run(SERIAL | {"graph": capture(step, (meta(16, 4),))},
                  estimators=dict.fromkeys(names, lambda op: moved.update({op.kind: op.sizes["bytes"]})))
    assert moved == dict(zip(names, [128, 1024, 1024, 128]))
    with pytest.raises(CaptureError, match="broadcast"):
        capture(lambda x: dist.broadcast(x, 0), (meta(4),))


def test_repeated_layers_are_one_block_with_the_time_and_memory_of_all():
    with torch.device("meta"):
        layers = [Mlp().bfloat16() for _ in range(8)]
    folded = capture(nn.Sequential(*layers), (meta(4096, 256, requires_grad=True),), backward=True)

    def in_turn(x):
        for layer in layers:
            x = layer(x)
        return x

    flat = capture(in_turn, (meta(4096, 256, requires_grad=True),), True)
    assert len(folded["blocks"]) == 3 and len(folded["calls"]) == 17 and "blocks" not in flat
    ideal = {"timing": {"estimator": "ideal"}}
    assert run(folded, **ideal).makespan_s == run(flat, **ideal).makespan_s
    assert run(folded).peak_memory_bytes == pytest.approx(run(flat).peak_memory_bytes, rel=0.02)


def test_a_hugging_face_llama_agrees_with_our_own(tmp_path):
    config = transformers.LlamaConfig(hidden_size=4096, intermediate_size=14336, num_hidden_layers=4, vocab_size=128256,
                                      num_attention_heads=32, num_key_value_heads=8, max_position_embeddings=8192)
    config.save_pretrained(tmp_path)
    with torch.device("meta"):
        model = transformers.LlamaForCausalLM(config).bfloat16()
    tokens = meta(1, 8192, dtype=torch.int64)
    graph = capture(model, (tokens,), kwargs={"logits_to_keep": 1, "attention_mask": torch.ones(1, 8192)})
    own = streamsim.run(SERIAL | {"model": tmp_path, "workload": {"phase": "prefill", "batch": 1, "tokens": 8192}})
    assert run(graph)["totals.flops"] == pytest.approx(own["totals.flops"], rel=0.02)
    assert run(graph)["memory.weights_bytes"] == pytest.approx(own["memory.weights_bytes"], rel=1e-4)
    assert len(graph["blocks"]) == 3


def moved(graph, kind):
    return [(op["read_bytes"], op["write_bytes"]) for op in run(graph)["ops"] if op["op"] == kind]


@pytest.mark.parametrize("device", ["meta", "cpu"])
def test_the_modules_of_a_closure_are_weights_and_are_left_as_they_were(device):
    model, x = nn.Sequential(Mlp(), nn.BatchNorm1d(256)).bfloat16().to(device), meta(16, 256)
    graph, direct = capture(lambda x: model(x), (x,), True), run(capture(model, (x,), True))
    assert run(graph)["memory"] == direct["memory"] and run(graph).makespan_s == direct.makespan_s
    assert all(each.grad is None and each.device.type == device for each in model.parameters())
    assert device == "meta" or model[1].num_batches_tracked == 0
    assert capture(lambda x: model(x), (x,), True) == graph


def test_the_parameters_of_a_closure_are_weights():
    weight = nn.Parameter(meta(256, 256))
    weight.grad = before = meta(256, 256)
    graph = capture(lambda x: x @ weight, (meta(1, 256),), True)
    assert run(graph)["memory.weights_bytes"] == 2 * 256**2 and "add" not in kinds(graph) and weight.grad is before
    real = nn.Parameter(torch.zeros(256, 256).bfloat16())
    assert run(capture(lambda x: x @ real.T, (meta(1, 256),)))["memory.weights_bytes"] == 2 * 256**2
    with pytest.raises(CaptureError, match="Pass it as an argument"):
        capture(lambda x: x @ real, (meta(1, 256),), True)


def test_backward_starts_from_each_result_that_the_loss_does_not_come_from():
    args = meta(4, 8), meta(8, 16, requires_grad=True), meta(8, 2, requires_grad=True)
    assert products(capture(lambda x, w, router: (x @ w, (x @ router).sum()), args, True)) == 2 * 2 * 4 * 8 * (16 + 2)
    with_logits = capture(lambda x, w, _: (logits := x @ w, logits.sum()), args, True)
    assert kinds(with_logits) == kinds(capture(lambda x, w, _: (x @ w).sum(), args, True))


def test_work_on_real_tensors_in_an_object_is_priced_or_named():
    batch = SimpleNamespace(x=torch.ones(8, 4), ids=torch.arange(256))
    assert products(capture(lambda batch: (batch.x @ batch.x.T).softmax(-1) @ batch.x, (batch,))) == 2 * 2 * 8 * 8 * 4
    assert kinds(capture(lambda batch: batch.x.new_zeros(4) + batch.x.mul_(2), (batch,))).total() == 3
    assert batch.x.sum() == 32
    assert kinds(capture(lambda x: x * (torch.tensor([1.0, 2.0]) * 2).sum().item(), (meta(4),))).total() == 1
    with pytest.warns(streamsim.ScenarioWarning, match="on the CPU"):
        capture(lambda x: x * (batch.ids > batch.ids[:, None]), (meta(256, 256),))


@pytest.mark.parametrize("layers", [1, 3])
def test_weights_that_nothing_reads_take_memory(layers):
    model = nn.Sequential(*(Mlp() for _ in range(layers)))
    for layer in model:
        layer.spare = nn.Linear(256, 256)
    graph = capture(model.bfloat16(), (meta(4, 256),))
    assert run(graph)["memory.weights_bytes"] == sum(each.nbytes for each in model.parameters())


@pytest.mark.parametrize("batch, heads", [(4, 1), (1, 8), (1, 1)])
def test_expanded_keys_and_values_are_read_once(batch, heads):
    q, k = meta(4, 8, 1, 64), meta(batch, heads, 512, 64)
    graph = capture(lambda q, k: F.scaled_dot_product_attention(q, *[k.expand(4, 8, -1, -1)] * 2), (q, k))
    assert moved(graph, "attention") == [(q.nbytes + 2 * k.nbytes, q.nbytes)]
    assert products(graph) == 4 * 4 * 8 * 512 * 64


@pytest.mark.parametrize("a, b", [(meta(16, 2, 64), meta(1, 64, 32)), (meta(1, 2, 64), meta(16, 64, 32))])
def test_an_expanded_operand_of_a_product_is_read_once(a, b):
    graph = capture(lambda a, b: torch.bmm(a.expand(16, -1, -1), b.expand(16, -1, -1)).relu(), (a, b))
    assert moved(graph, "matmul") == [(a.nbytes + b.nbytes, 2 * 16 * 2 * 32)]
    assert products(graph) == 2 * 16 * 2 * 64 * 32
    assert 0 < run(graph, fusion="reorder").makespan_s <= run(graph).makespan_s


@pytest.mark.parametrize("function, args, cause", [
    (torch.mm, (meta(4, 4, dtype=torch.float32), meta(4, 4)), "mixes"),
    (F.linear, (meta(4, 4), meta(4, 4), meta(4, dtype=torch.float32)), "mixes"),
    (F.conv1d, (meta(1, 4, 4, dtype=torch.float16), meta(4, 4, 1)), "mixes"),
    (F.scaled_dot_product_attention, (meta(1, 2, 4, 8, dtype=torch.float32), *[meta(1, 2, 4, 8)] * 2), "mixes"),
    (F.scaled_dot_product_attention, (meta(1, 8, 4, 8), meta(1, 2, 4, 8), meta(1, 2, 4, 8)), "enable_gqa"),
    (F.scaled_dot_product_attention, (meta(1, 2, 4, 8), meta(1, 2, 4, 16), meta(1, 2, 4, 8)), "head sizes"),
    (F.scaled_dot_product_attention, (meta(1, 2, 4, 8), meta(1, 2, 4, 8), meta(1, 2, 5, 8)), "lengths"),
    (F.scaled_dot_product_attention, (*[meta(1, 2, 4, 8)] * 3, meta(4, 5)), "mask")])
def test_what_pytorch_rejects_is_refused(function, args, cause):
    with pytest.raises(CaptureError, match=cause):
        capture(function, args)


def test_attention_moves_its_bias_and_its_gradients():
    q, k, v = (meta(2, 4, length, 64, requires_grad=True) for length in (256, 1024, 1024))
    bias = meta(1, 4, 256, 1024, requires_grad=True)
    graph = capture(F.scaled_dot_product_attention, (q, k, v, bias), backward=True)
    assert moved(graph, "custom")[:2] == [(bias.nbytes, 0), (bias.nbytes, 2 * bias.nbytes)] and kinds(graph)["sum"] == 1
    least = 4 * q.nbytes + 2 * (k.nbytes + v.nbytes)  # q, k, v and the result, and the gradient of each
    assert least <= sum(moved(graph, "attention")[1]) <= 1.25 * least


def test_a_loop_over_experts_needs_real_routes():
    def experts(x, weights, routes):
        y = torch.zeros_like(x)
        for number, weight in enumerate(weights):
            rows = torch.where(routes == number)[0]
            y.index_add_(0, rows, x[rows] @ weight)
        return y

    with pytest.raises(CaptureError, match="loop over experts"):
        capture(experts, (meta(8, 16), meta(4, 16, 16), meta(8, dtype=torch.int64)))
    with pytest.warns(streamsim.ScenarioWarning, match="nonzero"):
        assert products(capture(experts, (meta(8, 16), meta(4, 16, 16), torch.arange(8) % 4))) == 2 * 8 * 16 * 16
    with pytest.warns(streamsim.ScenarioWarning, match="many times too high"):
        capture(experts, (meta(8, 16), meta(1, 16, 16), meta(8, dtype=torch.int64)))


@pytest.mark.parametrize("index, value, elements", [
    (meta(10, dtype=torch.int64), 0, 10 * 8 * 4), ((slice(None), meta(2, dtype=torch.int64)), meta(4), 100 * 2 * 4),
    ((meta(5, 1, dtype=torch.int64), meta(3, dtype=torch.int64)), 0, 5 * 3 * 4),
    (meta(100, dtype=torch.bool), meta(7, 8, 4), 7 * 8 * 4), (meta(100, dtype=torch.bool), meta(4), 100 * 8 * 4)])
def test_an_assignment_writes_all_that_its_indices_pick(index, value, elements):
    assert moved(capture(lambda x: x.__setitem__(index, value), (meta(100, 8, 4),)), "custom")[-1][1] == 2 * elements


def test_tf32_and_uneven_splits_are_named(eight_ranks):
    with pytest.warns(streamsim.ScenarioWarning, match="TF32"):
        capture(nn.Conv2d(4, 4, 1), (meta(1, 4, 8, 8, dtype=torch.float32),))
    splits = [9] + [1] * 7
    with pytest.warns(streamsim.ScenarioWarning, match="split sizes"):
        capture(lambda x: collectives.all_to_all_single(x, splits, splits, dist.group.WORLD) + 1, (meta(16, 4),))


@pytest.mark.parametrize("page", ["python.md", "pytorch.md"])
def test_the_manuals_examples_run(page, tmp_path, monkeypatch):
    root = Path(__file__).resolve().parents[2]
    monkeypatch.chdir(tmp_path)
    Path("scenarios").symlink_to(root / "scenarios")
    examples = re.findall(r"^```python\n(.*?)^```$", (root / "docs" / page).read_text(), re.M | re.S)
    assert examples
    exec("\n".join(examples), {"__name__": "manual"})
