#!/usr/bin/python3
"""Fits keys of software profiles and devices to measured runs, and cross-validates the fit by series.

    scripts/fit_software.py runs.jsonl 'host_time=0.5 ms' collective_speed=0.9
    scripts/fit_software.py runs.jsonl megatron:attention_speed=1 h100-sxm,h200-sxm:cluster.device.sustained.bf16=0.85

The runs are those of `streamsim validate`, as JSON lines, and each `source` is a series. A key is the software's unless
it starts with `cluster.`. Before a colon stand the profiles or devices whose runs it is for; else it is for all. The
values given are where the fit starts, and what it is pulled towards. docs/accuracy.md has the method.
"""
import argparse
import json
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Run = dict[str, Any]

NUDGE = 0.25  # of a logarithm; a smaller one would measure how requests happen to fall into steps
PULL = 4  # what it costs to move a value by a factor of e, against one run that is off by its scatter
LONGEST_MOVE = 1.0
SCATTER, FIRST_TOKEN_SCATTER = 0.1, 0.3  # of a logarithm, between runs that ought to agree


@dataclass
class Constant:
    names: list[str]  # of profiles and devices; none for all runs
    key: str
    start: float
    unit: str

    @staticmethod
    def parse(text: str) -> "Constant":
        target, _, value = text.partition("=")
        names, _, key = target.rpartition(":")
        number, _, unit = value.partition(" ")
        return Constant(names.split(",") if names else [], key, float(number), unit)

    def is_for(self, run: Run) -> bool:
        if not self.names:
            return True
        presets = run["scenario"]["software"], run["scenario"]["cluster"]["device"]
        return any((preset["extends"] if isinstance(preset, dict) else preset) in self.names for preset in presets)

    def highest_log(self) -> float:
        return 0 if ".sustained." in self.key else np.inf

    def value(self, log: float) -> str:
        return f"{np.exp(log):.3g} {self.unit}".strip()

    def setting(self, log: float) -> str:
        return f"{'' if self.key.startswith('cluster.') else 'software.'}{self.key}={self.value(log)}"


@dataclass
class Problem:
    streamsim: str
    path: Path
    constants: list[Constant]
    known: dict[tuple[str, ...], list[Run]] = field(default_factory=dict)  # by the runs and their settings

    def validate(self, logs: Floats) -> list[Run]:
        """The runs that the same constants are for go together, and again only when one of those has moved."""
        groups: dict[tuple[bool, ...], list[str]] = defaultdict(list)
        for line in filter(str.strip, self.path.read_text().splitlines()):
            groups[tuple(constant.is_for(json.loads(line)) for constant in self.constants)].append(line)
        runs = []
        for applies, lines in groups.items():
            settings = [constant.setting(log) for constant, log, own in zip(self.constants, logs, applies) if own]
            case = ("\n".join(lines), *settings)
            if case not in self.known:
                self.known[case] = self.simulate(*case)
            runs += self.known[case]
        return runs

    def simulate(self, lines: str, *settings: str) -> list[Run]:
        flags = [word for setting in settings for word in ("--set", setting)]
        done = subprocess.run([Path(self.streamsim).resolve(), "validate", "-", "--json", *flags],
                              input=lines, cwd=self.path.parent, capture_output=True, text=True)
        if done.returncode > 1:
            sys.exit(done.stderr)
        return [run for run in json.loads(done.stdout)["runs"] if run["status"] != "error"]


def log_errors(runs: list[Run]) -> Floats:
    return np.log([run["predicted"][key] / measured for run in runs for key, measured in run["measured"].items()])


def best_move(errors: Floats, slopes: Floats, scatters: Floats, moved: Floats) -> Floats:
    """Minimises Cauchy's loss on the linearised errors, under which a run with an unstated recipe cannot lead."""
    move = np.zeros(len(moved))
    for _ in range(50):
        scaled = slopes.T / (scatters**2 + (errors + slopes @ move)**2)
        move = -np.linalg.solve(scaled @ slopes + PULL * np.eye(len(moved)), scaled @ errors + PULL * moved)
    return np.clip(move, -LONGEST_MOVE, LONGEST_MOVE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("runs")
    parser.add_argument("starts", nargs="+", metavar="[NAMES:]KEY=VALUE")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--streamsim", default="build/streamsim")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--nudge", type=float, default=NUDGE, help="the step that slopes are taken over")
    parser.add_argument("--by-series", action="store_true", help="also print the errors of each series")
    options = parser.parse_args()
    constants = [Constant.parse(start) for start in options.starts]
    problem = Problem(options.streamsim, Path(options.runs), constants)
    logs = start = np.log([constant.start for constant in constants])
    highest = np.array([constant.highest_log() for constant in constants])

    for _ in range(max(1, options.rounds)):
        runs = problem.validate(logs)
        errors = log_errors(runs)
        nudges = np.where(logs + options.nudge > highest, -options.nudge, options.nudge)
        slopes = (np.array([log_errors(problem.validate(logs + step)) for step in np.diag(nudges)]) - errors).T / nudges
        measures = np.array([key for run in runs for key in run["measured"]])
        scatters = np.where(np.char.find(measures, "ttft") < 0, SCATTER, FIRST_TOKEN_SCATTER)
        sources = np.array([str(run["source"]) for run in runs for _ in run["measured"]])
        folds = np.unique(sources, return_inverse=True)[1] % options.folds
        held_apart = errors.copy()
        for out in (folds == fold for fold in np.unique(folds)):
            move = best_move(errors[~out], slopes[~out], scatters[~out], logs - start)
            held_apart[out] += slopes[out] @ np.minimum(move, highest - logs)
        logs = np.minimum(logs + best_move(errors, slopes, scatters, logs - start), highest)

    fitted = log_errors(problem.validate(logs))
    for constant, log in zip(constants, logs):
        print(f"{constant.key}: {constant.value(log)}" + (f"  # {', '.join(constant.names)}" if constant.names else ""))
    parts = {measure: measures == measure for measure in np.unique(measures)}
    if options.by_series:
        parts |= {source: sources == source for source in np.unique(sources)}
    for name, part in parts.items():
        own, apart = (np.abs(np.expm1(each[part])) for each in (fitted, held_apart))
        print(f"# {name}, {len(own)} runs: mean error {own.mean():.1%} and median {np.median(own):.1%};"
              f" on series held apart, {apart.mean():.1%} and {np.median(apart):.1%}")


if __name__ == "__main__":
    main()
