"""What each row times. Sizes have the names and meanings of the tables' columns."""

import warnings
from functools import partial
from itertools import accumulate, pairwise
from statistics import mean

import torch
import torch.distributed as dist
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import linear, scaled_dot_product_attention, silu

from measure.bench import Bench, Kernel, Skip, Times

DTYPES = {"bf16": torch.bfloat16, "fp32": torch.float32}
SUM_WIDTH = 1024
MLA_PLAIN, MLA_ROPE, MLA_VALUE, MLA_LATENT = 128, 64, 128, 512
MLA_SCALE = (MLA_PLAIN + MLA_ROPE) ** -0.5


def fp8_linear(x: Tensor, weight: Tensor, weight_scale: Tensor) -> Tensor:
    scale = torch.linalg.vector_norm(x, float("inf")).float() / torch.finfo(weight.dtype).max
    return torch._scaled_mm((x / scale).to(weight.dtype), weight.t(), scale, weight_scale, out_dtype=x.dtype)


def supports_fp8(bench: Bench) -> bool:
    try:
        x = bench.random(16, 16)
        fp8_linear(x, x.to(torch.float8_e4m3fn), torch.ones((), device=bench.device))
    except RuntimeError:
        return False
    return True


def gemm(bench: Bench, dtype: str, m: int, n: int, k: int) -> Times:
    copies = max(1, min(5, 2**27 // (n * k)))  # so that a small weight is less often found in L2
    x, weights = bench.random(m, k), [bench.random(n, k) for _ in range(copies)]
    multiply = partial(linear, x)
    if dtype == "fp8":
        weights = [weight.to(torch.float8_e4m3fn) for weight in weights]
        multiply = partial(fp8_linear, x, weight_scale=torch.ones((), device=bench.device))

    def kernel() -> None:
        for weight in weights:
            multiply(weight)

    return (bench.fastest(kernel) / copies,)


def rotate(x: Tensor, cos: Tensor, signed_sin: Tensor) -> Tensor:
    return torch.addcmul(x * cos, x.roll(x.shape[-1] // 2, -1), signed_sin)


def with_each_backend(bench: Bench, kernel: Kernel) -> list[Kernel]:
    def with_cudnn() -> object:
        with sdpa_kernel(SDPBackend.CUDNN_ATTENTION), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # it explains at length each shape that it declines
            return kernel()

    return [kernel, with_cudnn] if bench.on_gpu else [kernel]


def attention(bench: Bench, batch: int, q_len: int, kv_len: int, heads: int, kv_heads: int, head_dim: int) -> Times:
    queries_and_keys = bench.random(batch, heads + kv_heads, q_len, head_dim)
    new_values = bench.random(batch, kv_heads, q_len, head_dim)
    keys, values = bench.random(2, batch, kv_heads, kv_len, head_dim)
    cos, sin = bench.random(2, q_len, head_dim)

    def kernel() -> Tensor:
        queries, new_keys = rotate(queries_and_keys, cos, sin).split([heads, kv_heads], 1)
        keys[:, :, -q_len:] = new_keys
        values[:, :, -q_len:] = new_values
        if q_len == 1:  # as rows of one head, the queries that share a cache read it once
            return scaled_dot_product_attention(queries.reshape(batch, kv_heads, -1, head_dim), keys, values)
        return scaled_dot_product_attention(queries, keys, values, is_causal=True, enable_gqa=heads != kv_heads)

    return (bench.fastest(*with_each_backend(bench, kernel)),)


def mla(bench: Bench, batch: int, q_len: int, kv_len: int, heads: int) -> Times:
    is_decode = q_len == 1
    queries = bench.random(batch, heads, q_len, (MLA_LATENT if is_decode else MLA_PLAIN) + MLA_ROPE)
    rotary = bench.random(batch, heads + 1, q_len, MLA_ROPE)
    latent = bench.random(batch, 1, q_len, MLA_LATENT)
    cache = bench.random(batch, 1, kv_len, MLA_LATENT + MLA_ROPE)
    cos, sin = bench.random(2, q_len, MLA_ROPE)

    def rope_and_write() -> Tensor:
        queries[..., -MLA_ROPE:], key = rotate(rotary, cos, sin).split([heads, 1], 1)
        cache[:, :, -q_len:] = torch.cat([latent, key], -1)
        return key

    if not is_decode:
        keys = bench.random(batch, heads, kv_len, MLA_PLAIN + MLA_ROPE)
        values = bench.random(batch, heads, kv_len, MLA_VALUE)

        def expanded() -> Tensor:
            keys[..., -MLA_ROPE:] = rope_and_write()
            return scaled_dot_product_attention(queries, keys, values, is_causal=True)

        return (bench.fastest(*with_each_backend(bench, expanded)),)

    def absorbed() -> Tensor:
        rope_and_write()
        return scaled_dot_product_attention(queries.view(batch, 1, heads, -1), cache, cache[..., :MLA_LATENT],
                                            scale=MLA_SCALE)

    def absorbed_by_matmuls() -> Tensor:
        rope_and_write()
        scores = torch.bmm(queries[:, :, 0] * MLA_SCALE, cache[:, 0].mT)
        return torch.bmm(scores.softmax(-1), cache[:, 0, :, :MLA_LATENT])

    return (bench.fastest(absorbed, absorbed_by_matmuls),)


def route(tokens: int, experts: int, top_k: int, ep: int, routing: str, seed: int) -> Tensor:
    """Each token's experts, numbered so that the busiest rank holds the first ones."""
    if routing == "balanced":
        return torch.arange(tokens * top_k).view(tokens, top_k) % experts
    generator = torch.Generator().manual_seed(seed)
    power = 1 - float(routing.removeprefix("power_law_"))
    loads = (1 + torch.rand(experts, generator=generator) * (tokens**power - 1)) ** (1 / power)  # from 1 to `tokens`
    chosen = torch.multinomial(loads.expand(tokens, experts), top_k, generator=generator)
    held = experts // ep
    return (chosen - (chosen.flatten() // held).bincount().argmax() * held) % experts


def moe(bench: Bench, tokens: int, hidden: int, intermediate: int, experts: int, top_k: int, moe_tp: int, ep: int,
        routing: str) -> Times:
    held, width = experts // ep, intermediate // moe_tp
    x = bench.random(tokens, hidden)
    gate_up, down = bench.random(held, 2 * width, hidden).mT, bench.random(held, hidden, width).mT
    # Before Hopper it reads the offsets on the host, which a CUDA graph cannot hold.
    can_group = hasattr(torch, "_grouped_mm") and (not bench.on_gpu or torch.cuda.get_device_capability()[0] in (9, 10))

    def time_draw(seed: int) -> float:
        chosen = route(tokens, experts, top_k, ep, routing, seed)
        logits = torch.zeros(tokens, experts).scatter(1, chosen, 1).to(bench.device)
        ends = list(accumulate(chosen.flatten().bincount(minlength=experts)[:held].tolist()))
        offsets = torch.tensor(ends, dtype=torch.int32, device=bench.device)

        def grouped(rows: Tensor, weights: Tensor) -> Tensor:
            return torch._grouped_mm(rows, weights, offsets)

        def one_by_one(rows: Tensor, weights: Tensor) -> Tensor:
            result = rows.new_empty(len(rows), weights.shape[-1])
            for expert, (first, end) in enumerate(pairwise([0, *ends])):
                if first < end:
                    torch.mm(rows[first:end], weights[expert], out=result[first:end])
            return result

        def layer(is_grouped: bool) -> Tensor:
            multiply = grouped if is_grouped else one_by_one
            scores, picks = logits.topk(top_k)
            local = picks.flatten().argsort()[:ends[-1]]
            token = local // top_k
            gate, up = multiply(x[token], gate_up).chunk(2, -1)
            shares = scores.softmax(-1).to(x.dtype).view(-1, 1)[local]
            return torch.zeros_like(x).index_add_(0, token, multiply(silu(gate) * up, down) * shares)

        return bench.fastest(*(partial(layer, is_grouped) for is_grouped in sorted({False, can_group})))

    return (mean(map(time_draw, range(1 if routing == "balanced" else 5))),)


def streaming_work(op: str, elements: int, dtype: str) -> tuple[int, int, int]:
    """Bytes read, bytes written and vector operations."""
    size = elements * DTYPES[dtype].itemsize
    return {"copy": (size, size, 0), "add": (2 * size, size, elements), "sum": (size, size // SUM_WIDTH, elements)}[op]


def streaming(bench: Bench, op: str, elements: int, dtype: str) -> Times:
    a, b, result = bench.random(3, elements // SUM_WIDTH, SUM_WIDTH, dtype=DTYPES[dtype])
    kernels: dict[str, Kernel] = {
        "copy": partial(result.copy_, a),
        "add": partial(torch.add, a, b, out=result),
        "sum": partial(a.sum, -1),
    }
    return (bench.fastest(kernels[op]),)


def collective(bench: Bench, op: str, size: int) -> Times:
    whole, result = bench.on_all_ranks(lambda: torch.zeros(2, size // 2, dtype=torch.float16, device=bench.device))
    part = result[:len(whole) // bench.ranks]
    # Newer versions of PyTorch have renamed these two.
    gather = getattr(dist, "all_gather_single", None) or dist.all_gather_into_tensor
    scatter = getattr(dist, "reduce_scatter_single", None) or dist.reduce_scatter_tensor
    kernels: dict[str, Kernel] = {
        "all_reduce": partial(dist.all_reduce, whole),
        "all_gather": partial(gather, whole, part),
        "reduce_scatter": partial(scatter, part, whole),
        "all_to_all": partial(dist.all_to_all_single, result, whole),
    }
    try:
        return (bench.time_collective(kernels[op]),)
    except RuntimeError as error:
        if "not support" in str(error):  # gloo lacks some, depending on its version
            raise Skip(str(error)) from error
        raise


def overlap(bench: Bench, m: int, n: int, k: int, beside_bytes: int) -> Times:
    def prepare() -> tuple[Kernel, Kernel, Tensor]:
        matmul = partial(linear, bench.random(m, k), bench.random(n, k))
        buffers = torch.zeros(2, beside_bytes // 2, dtype=torch.float16, device=bench.device)
        return matmul, bench.capture(matmul), buffers

    _keeps_operands, replay, (source, target) = bench.on_all_ranks(prepare)
    other = partial(dist.all_reduce, source) if bench.ranks > 1 else partial(target.copy_, source)
    other()
    if bench.on_gpu:
        torch.cuda.synchronize()
    return bench.mean_of_ranks(bench.time(replay)), bench.time_beside(replay, other)
