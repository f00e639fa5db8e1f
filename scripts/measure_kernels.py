#!/usr/bin/env python3
"""Times PyTorch's kernels on this machine's GPU, and writes tables for `streamsim calibrate`.

  python3 scripts/measure_kernels.py --output DIR
  torchrun --nproc-per-node 8 scripts/measure_kernels.py --output DIR

tables (where several kernels are named, the fastest one counts):
  gemm        linear in bf16; where fp8 is supported, also quantising the input and torch._scaled_mm
  attention   rope, the cache write and scaled_dot_product_attention (PyTorch's own choice, or cuDNN)
  mla         the same with DeepSeek-V3's widths; decode is absorbed, and also tried as two bmm and a softmax
  moe         top-k, permutation, gated experts (torch._grouped_mm, or a matmul for each) and the combine
  streaming   copy, add and sum
  collective  all_reduce, all_gather, reduce_scatter and all_to_all by NCCL (CPU: gloo); needs torchrun
  overlap     a matmul alone, and beside all-reduces (under torchrun) or copies on a second stream (CPU: thread)
"""

import argparse
import os
import sys
from contextlib import ExitStack
from pathlib import Path

from measure.tables import COLUMNS, SHARED_BY_RANKS, Refusal, Table


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--output", type=Path, required=True, metavar="DIR", help="the folder for the CSV files")
    parser.add_argument("--device", metavar="NAME", help="what the device column says (default: the GPU's name)")
    parser.add_argument("--tables", nargs="+", choices=COLUMNS, metavar="TABLE", help="only these (default: all)")
    parser.add_argument("--quick", action="store_true", help="a few small shapes; required without a GPU")
    existing = parser.add_mutually_exclusive_group()
    existing.add_argument("--resume", action="store_true", help="keep existing rows and add the missing ones")
    existing.add_argument("--overwrite", action="store_true", help="replace existing tables")
    return parser.parse_args()


def chosen_tables(asked: list[str] | None, ranks: int) -> list[str]:
    if ranks == 1 and "collective" in (asked or []):
        raise Refusal("the collective table needs several ranks; launch with torchrun --nproc-per-node N")
    return [name for name in COLUMNS if name in (asked or COLUMNS) and (ranks > 1 or name != "collective")]


def run(arguments: argparse.Namespace) -> int:
    rank, ranks = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
    names = chosen_tables(arguments.tables, ranks)
    try:  # only now, so that --help works without PyTorch
        from measure.bench import Bench
        from measure.cases import CASES
    except ModuleNotFoundError as error:
        raise Refusal(f"{error}; run this with a Python that has PyTorch") from error
    bench = Bench(rank, ranks)
    if not bench.on_gpu and not arguments.quick:
        raise Refusal("PyTorch sees no GPU, and the full shapes are too large for a CPU; add --quick")
    device = arguments.device or bench.device_name()

    # Only rank 0 touches the files. All are checked before any is written.
    tables = {name: Table(arguments.output, name) for name in names if rank == 0}
    for table in tables.values():
        table.check(arguments.resume, arguments.overwrite)

    def fill(name: str) -> bool:
        table = tables.get(name)
        if table:
            table.start(arguments.overwrite)
        done = bench.from_first_rank(table.shapes if table else None)
        cases = [case for case in CASES[name](bench, arguments.quick) if Table.key(device, case.shape) not in done]
        bench.note(f"{name}: {len(cases)} shapes to measure")
        for case in cases:
            times = bench.attempt(f"{name} {','.join(map(str, case.shape))}", case.measure)
            if table and times:
                table.add(device, case.shape, times)
        if table and not table.shapes:
            bench.note(f"{name}: every shape was skipped")
            return False
        return True

    # The other ranks leave after the tables that need them, so none times out waiting for rank 0.
    with ExitStack() as stack:
        if ranks > 1:
            stack.enter_context(bench.process_group())
        filled = [fill(name) for name in names if name in SHARED_BY_RANKS]
    filled += [fill(name) for name in tables if name not in SHARED_BY_RANKS]
    return 0 if all(filled) else 1


def main() -> int:
    try:
        return run(parse_arguments())
    except (Refusal, OSError) as error:
        print(f"measure_kernels: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("measure_kernels: interrupted; --resume goes on from here", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
