"""Timing on a GPU or a CPU, alone or in step with other ranks."""

import gc
import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
import torch.distributed as dist

Kernel = Callable[[], object]
Times = tuple[float, ...]  # in microseconds
T = TypeVar("T")

WARM_UPS = 3
REPLAYS = 6
COLLECTIVE_CALLS = 20
HEAD_START_CYCLES = 20_000_000  # about 10 ms


class Skip(Exception):
    """This shape cannot be measured here. With several ranks, all of them raise it together."""


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or bool(re.search("out of memory|can't allocate|bad_alloc", str(error)))


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


class Bench:
    def __init__(self, rank: int, ranks: int) -> None:
        self.rank = rank
        self.ranks = ranks
        self.on_gpu: bool = torch.cuda.is_available()
        self.device = torch.device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if self.on_gpu else "cpu")
        if self.on_gpu:
            torch.cuda.set_device(self.device)
            self.second_stream = torch.cuda.Stream()
        torch.manual_seed(0)

    def device_name(self) -> str:
        return re.sub(r"\W+", "_", torch.cuda.get_device_name().lower()) if self.on_gpu else "cpu"

    def note(self, text: str) -> None:
        if self.rank == 0:
            print(f"measure_kernels: {text}", file=sys.stderr)

    def random(self, *shape: int, dtype: torch.dtype = torch.bfloat16) -> torch.Tensor:
        """Not zeros, which draw less power and so run at higher clocks."""
        return torch.randn(shape, dtype=dtype, device=self.device)

    def attempt(self, label: str, measure: Callable[[], Times]) -> Times | None:
        try:
            return measure()
        except Skip as skip:
            reason = str(skip)
        except (RuntimeError, MemoryError) as error:
            if dist.is_initialized() or not is_out_of_memory(error):  # one rank cannot skip alone
                raise
            reason = "out of memory"
        self.note(f"skipped {label}: {reason}")
        gc.collect()
        if self.on_gpu:
            torch.cuda.empty_cache()
        return None

    @contextmanager
    def process_group(self) -> Iterator[None]:
        dist.init_process_group("nccl" if self.on_gpu else "gloo")
        yield  # after a failure, a rank that tried to leave in good order could hang
        dist.destroy_process_group()

    def from_first_rank(self, value: object) -> Any:
        box = [value]
        if dist.is_initialized():
            dist.broadcast_object_list(box)
        return box[0]

    def mean_of_ranks(self, value: float) -> float:
        if not dist.is_initialized():
            return value
        total = torch.tensor(float(value), dtype=torch.float64, device=self.device)
        dist.all_reduce(total)
        return float(total) / self.ranks

    def on_all_ranks(self, allocate: Callable[[], T]) -> T:
        """If any rank runs out of memory, all skip the shape."""
        made = []
        try:
            made.append(allocate())
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
        if self.mean_of_ranks(len(made)) < 1:
            raise Skip("out of memory")
        return made[0]

    def capture(self, kernel: Kernel) -> Kernel:
        """Warms a kernel up, and on a GPU turns it into a CUDA graph. The caller keeps its tensors alive."""
        if not self.on_gpu:
            kernel()
            return kernel
        self.second_stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.second_stream):
            for _ in range(WARM_UPS):
                kernel()
        torch.cuda.synchronize()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, capture_error_mode="thread_local"):  # NCCL's watchdog thread polls events
            kernel()
        replay: Kernel = graph.replay
        return replay

    def time(self, kernel: Kernel, calls: int = REPLAYS) -> float:
        """The mean microseconds of a call. It waits for no other stream."""
        for _ in range(WARM_UPS):
            kernel()
        if not self.on_gpu:
            begin = time.perf_counter()
            for _ in range(calls):
                kernel()
            return (time.perf_counter() - begin) * 1e6 / calls
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        for _ in range(calls):
            kernel()
        end.record()
        end.synchronize()
        return float(start.elapsed_time(end)) * 1e3 / calls

    def fastest(self, *kernels: Kernel) -> float:
        """Times each way of doing one job that works here."""
        times, reason = [], ""
        for kernel in kernels:
            try:
                times.append(self.time(self.capture(kernel)))
            except RuntimeError as error:
                if len(kernels) == 1:
                    raise
                reason = reason or ("out of memory" if is_out_of_memory(error) else first_line(error))
        if not times:
            raise Skip(reason)
        return min(times)

    def time_collective(self, kernel: Kernel) -> float:
        """Without a graph, as nccl-tests does. The GPU is held back so that Python's launches get ahead of it."""
        kernel()
        if self.on_gpu:
            torch.cuda._sleep(HEAD_START_CYCLES)
        return self.mean_of_ranks(self.time(kernel, COLLECTIVE_CALLS))

    def time_beside(self, kernel: Kernel, other: Kernel) -> float:
        """Ranks must make equal numbers of calls to `other`, so that number doubles until they outlast the timing."""
        for doublings in range(4, 17):
            def keep_busy() -> None:
                for _ in range(2**doublings):
                    other()

            if self.on_gpu:
                torch.cuda.synchronize()
                with torch.cuda.stream(self.second_stream):
                    keep_busy()
                took = self.time(kernel)
                outlasted = not self.second_stream.query()
                torch.cuda.synchronize()
            else:
                with ThreadPoolExecutor(1) as thread:
                    busy = thread.submit(keep_busy)
                    took = self.time(kernel)
                    outlasted = not busy.done()
                    busy.result()
            if self.mean_of_ranks(outlasted) == 1:
                return self.mean_of_ranks(took)
        raise Skip("the second stream ran dry before the matmuls ended")
