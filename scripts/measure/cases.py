"""The shapes of each table: those of common models, or with `quick` a few that a CPU can run."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import NamedTuple

from measure import kernels
from measure.bench import Bench, Times
from measure.tables import Shape


class Case(NamedTuple):
    shape: Shape
    measure: Callable[[], Times]


def gemm(bench: Bench, quick: bool) -> Iterator[Case]:
    dtypes = ["bf16", "fp8"] if kernels.supports_fp8(bench) else ["bf16"]
    if "fp8" not in dtypes:
        bench.note("gemm: this device or PyTorch has no fp8 matmul")
    rows = [1, 16, 128] if quick else [1, 4, 16, 48, 128, 256, 640, 1024, 2048, 4096, 8192, 16384]
    widths = [128, 512] if quick else [512, 1536, 4096, 7168, 16384]
    for shape in product(dtypes, rows, widths, widths):
        yield Case(shape, partial(kernels.gemm, bench, *shape))


def lengths(quick: bool) -> list[tuple[int, int, int]]:
    """Batch, q_len and kv_len of prefills, and then of decodes."""
    prefills = product([1, 2], [32, 128]) if quick else product([1, 4, 16], [128, 512, 2048, 8192, 16384])
    decodes = product([1, 4], [64, 512]) if quick else product([1, 8, 32, 128], [128, 1024, 4096, 16384, 65536])
    return [(batch, length, length) for batch, length in prefills if batch * length <= 2**16] + [
        (batch, 1, length) for batch, length in decodes if batch * length <= 2**21]


def attention(bench: Bench, quick: bool) -> Iterator[Case]:
    layouts = [(4, 4, 64), (4, 1, 128)] if quick else [
        (4, 1, 128), (8, 1, 128), (16, 16, 128), (32, 8, 128), (64, 8, 128), (32, 8, 64), (16, 8, 256)]
    for layout, length in product(layouts, lengths(quick)):
        yield Case(("bf16", "bf16", *length, *layout), partial(kernels.attention, bench, *length, *layout))


def mla(bench: Bench, quick: bool) -> Iterator[Case]:
    for heads, length in product([4] if quick else [8, 16, 32, 128], lengths(quick)):
        yield Case(("bf16", "bf16", *length, heads), partial(kernels.mla, bench, *length, heads))


def moe(bench: Bench, quick: bool) -> Iterator[Case]:
    layers = [(128, 128, 8, 2)] if quick else [(2048, 768, 128, 8), (4096, 14336, 8, 2), (7168, 2048, 256, 8)]
    splits = [(1, 1), (2, 2)] if quick else [(1, 8), (2, 4), (4, 1)]
    counts = [1, 16, 128] if quick else [1, 8, 64, 256, 1024, 4096, 16384]
    for layer, split, tokens, routing in product(layers, splits, counts, ["balanced", "power_law_1.2"]):
        sizes = (tokens, *layer, *split, routing)
        yield Case(("bf16", *sizes), partial(kernels.moe, bench, *sizes))


def streaming(bench: Bench, quick: bool) -> Iterator[Case]:
    powers = range(10, 21, 2) if quick else range(10, 30)
    for op, dtype, power in product(["copy", "add", "sum"], kernels.DTYPES, powers):
        yield Case(("custom", *kernels.streaming_work(op, 2**power, dtype), dtype),
                   partial(kernels.streaming, bench, op, 2**power, dtype))


def collective(bench: Bench, quick: bool) -> Iterator[Case]:
    unit = 16 * bench.ranks  # every rank's part is whole and aligned
    sizes = sorted({-(-2**power // unit) * unit for power in (range(10, 21, 5) if quick else range(9, 31))})
    for op, size in product(["all_reduce", "all_gather", "reduce_scatter", "all_to_all"], sizes):
        yield Case((op, bench.ranks, size), partial(kernels.collective, bench, op, size))


def overlap(bench: Bench, quick: bool) -> Iterator[Case]:
    matmuls = [(64, 512, 512), (256, 512, 512)] if quick else [
        (m, n, k) for m in (128, 1024, 4096, 8192) for n, k in ((4096, 4096), (7168, 8192), (8192, 3584))]
    for sizes, beside_bytes in product(matmuls, [2**20, 2**22] if quick else [2**26, 2**28]):
        yield Case(("bf16", *sizes, bench.ranks, beside_bytes), partial(kernels.overlap, bench, *sizes, beside_bytes))


CASES = {cases.__name__: cases for cases in (gemm, attention, mla, moe, streaming, collective, overlap)}
