"""Prints the tables of docs/performance.md. Takes the build folder."""
import json
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Callable, NamedTuple

import scenarios
from scenarios import Scenario

DEVICES = (1, 16, 512)
MAKESPAN_TOLERANCE = 1e-9

Timings = dict[str, dict[str, Any]]  # Google Benchmark's rows, by name


class Usage(NamedTuple):
    cpu_s: float
    peak_bytes: int


class Bench:
    def __init__(self, build: Path, folder: Path) -> None:
        self.build, self.folder = build, folder

    def write(self, name: str, scenario: Scenario) -> str:
        """In YAML's flow style, with a comment first so that it is not read as JSON."""
        path = self.folder / f"{name}.yaml"
        path.write_text(f"# {name}\n" + json.dumps(scenario, indent=1))
        return str(path)

    def library(self) -> Timings:
        self.write("step", scenarios.STEP)
        for devices in DEVICES:
            self.write(f"million-{devices}", scenarios.million(devices))
        subprocess.run([self.build / "streamsim_benchmark", "--benchmark_out=timings.json"], cwd=self.folder,
                       stdout=sys.stderr, check=True)
        rows = json.loads((self.folder / "timings.json").read_text())["benchmarks"]
        return {row["name"].removesuffix("/iterations:1"): row for row in rows}

    def once(self, *arguments: str) -> Usage:
        """GNU time reads the peak, since a child of this process would start from this one's."""
        peak = self.folder / "peak"
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(["time", "-f", "%M", "-o", peak, self.build / "streamsim", *arguments],
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        if done.returncode != 0:
            sys.exit(done.stderr)
        return Usage(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, int(peak.read_text()) * 1024)

    def best(self, *arguments: str) -> Usage:
        runs = [self.once(*arguments)]
        while len(runs) < 10 and sum(run.cpu_s for run in runs) < 2:
            runs.append(self.once(*arguments))
        return min(runs)

    def program(self, scenario: Scenario, *flags: str) -> Usage:
        command = "sweep" if "sweep" in scenario else "run"
        return self.best(command, self.write("scenario", scenario), "--json", "--jobs", "1", *flags)


def table(title: str, header: list[str], rows: list[list[str]]) -> None:
    print(f"{title}\n")
    for row in (header, ["---"] + ["---:"] * (len(header) - 1), *rows):
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def duration(seconds: float) -> str:
    factor, unit = (1.0, "s") if seconds >= 0.9995 else (1e3, "ms") if seconds >= 0.9995e-3 else (1e6, "µs")
    return f"{seconds * factor:.3g} {unit}"


def megabytes(usage: Usage) -> str:
    return f"{usage.peak_bytes / 1e6:,.0f} MB"


def by_devices(title: str, rows: dict[str, Callable[[int], str]]) -> None:
    header = ["", *(f"{devices} device{'s' * (devices > 1)}" for devices in DEVICES)]
    table(title, header, [[name, *map(cell, DEVICES)] for name, cell in rows.items()])


def side_by_side(timings: Timings) -> None:
    def rate(name: str, devices: int) -> float:
        """The best of a benchmark's variants. One of SimGrid's counts only if it finds our makespan."""
        rates = [row["items_per_second"] for key, row in timings.items()
                 if f"{key}/".startswith(f"{name}/{devices}/") and row.get("makespan_error", 0) < MAKESPAN_TOLERANCE]
        if not rates:
            sys.exit(f"{name} on {devices} devices does not find the engine's makespan")
        return float(max(rates)) / 1e6

    def speed(name: str) -> Callable[[int], str]:
        return lambda devices: f"{rate(name, devices):.3g}"

    def ratio(name: str, rival: str) -> Callable[[int], str]:
        return lambda devices: f"{rate(name, devices) / rate(rival, devices):.0f}×"

    by_devices("Millions of operators in a second of CPU time:", {
        "streamsim, no contention": speed("engine/alone"),
        "streamsim, contention": speed("engine/contending"),
        "SimGrid, a window at a time": speed("simgrid_by_window"),
        "SimGrid, ready tasks only": speed("simgrid_when_ready"),
        "Bare `std::priority_queue`": speed("bare_queue"),
        "No contention, against the window": ratio("engine/alone", "simgrid_by_window"),
        "Contention, against the window": ratio("engine/contending", "simgrid_by_window"),
        "No contention, against ready tasks": ratio("engine/alone", "simgrid_when_ready"),
        "Contention, against ready tasks": ratio("engine/contending", "simgrid_when_ready")})


def memory(bench: Bench, timings: Timings) -> None:
    def each(size: float, devices: int) -> str:
        return f"{size / timings[f'engine/contending/{devices}']['operators']:.0f}"

    by_devices("Bytes for each operator:", {
        "Held": lambda devices: each(timings[f"engine/contending/{devices}"]["held_bytes"], devices),
        "Peak of the process": lambda devices: each(bench.program(scenarios.million(devices)).peak_bytes, devices)})


def parts(timings: Timings) -> None:
    names = {"loading": "Load the scenario and its presets", "building": "Build, fuse, unroll and price the graph",
             "planned_evaluation": "Plan one order", "simulated_evaluation": "Synchronise, verify and simulate it"}
    table("The parts of one step:", ["Part", "CPU time"],
          [[text, duration(timings[name]["cpu_time"] / 1e9)] for name, text in names.items()])


def whole_runs(bench: Bench) -> None:
    runs = {"Start-up (`--version`)": bench.best("--version"),
            "One step": bench.program(scenarios.STEP),
            "A sweep of 1,000 such steps": bench.program(scenarios.thousand_points())}
    table("Whole runs:", ["Run", "CPU time", "Peak memory"],
          [[name, duration(usage.cpu_s), megabytes(usage)] for name, usage in runs.items()])


def growth(bench: Bench) -> None:
    cases: list[tuple[str, Callable[[int], Scenario], int, list[str]]] = [
        ("Layers", scenarios.deep, 400, []),
        ("Ranks, folded", scenarios.wide, 16_384, []),
        ("Ranks, `--no-fold`", scenarios.wide, 512, ["--no-fold"]),
        ("Micro-batches", scenarios.training, 16, []),
        ("Requests", scenarios.serving, 100_000, []),
        ("Hand-written operators", scenarios.hand_written, 10_000, [])]
    rows = []
    for name, make, size, flags in cases:
        small, large = bench.program(make(size), *flags), bench.program(make(10 * size), *flags)
        rows.append([name, f"{size:,}", duration(small.cpu_s), duration(large.cpu_s),
                     f"{large.cpu_s / small.cpu_s:.1f}×", megabytes(small), megabytes(large),
                     f"{large.peak_bytes / small.peak_bytes:.1f}×"])
    table("Ten times the work:", ["Work", "Size", "CPU time", "At 10×", "Growth", "Memory", "At 10×", "Growth"], rows)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(sys.argv[1]).resolve(), Path(folder))
        timings = bench.library()
        side_by_side(timings)
        memory(bench, timings)
        parts(timings)
        whole_runs(bench)
        growth(bench)


if __name__ == "__main__":
    main()
