#!/usr/bin/python3
"""Fits keys of a software profile to measured runs, and cross-validates the fit by series.

    scripts/fit_software.py runs.jsonl 'host_time=0.5 ms' collective_speed=0.9

The runs are those of `streamsim validate`, all on one profile, and each `source` is a series. The values given are
where the fit starts, and what it is pulled towards. docs/accuracy.md has the method.
"""
import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

NUDGE = 0.25  # of a logarithm; a smaller one would measure how requests happen to fall into steps
PULL = 4  # what it costs to move a value by a factor of e, against one run that is off by its scatter
LONGEST_MOVE = 1.0
SCATTER, FIRST_TOKEN_SCATTER = 0.1, 0.3  # of a logarithm, between runs that ought to agree
FOLDS = 5


@dataclass
class Problem:
    streamsim: str
    runs: str
    keys: list[str]
    units: list[str]

    def settings(self, logs: Floats) -> list[str]:
        return [f"{key}={value:.3g} {unit}".strip() for key, value, unit in zip(self.keys, np.exp(logs), self.units)]

    def validate(self, logs: Floats) -> list[dict[str, Any]]:
        flags = [word for setting in self.settings(logs) for word in ("--set", "software." + setting)]
        done = subprocess.run([self.streamsim, "validate", self.runs, "--json", *flags], capture_output=True, text=True)
        if done.returncode > 1:
            sys.exit(done.stderr)
        return [run for run in json.loads(done.stdout)["runs"] if run["status"] != "error"]


def log_errors(runs: list[dict[str, Any]]) -> Floats:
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
    parser.add_argument("starts", nargs="+", metavar="KEY=VALUE")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--streamsim", default="build/streamsim")
    options = parser.parse_args()
    keys, values = zip(*(start.split("=") for start in options.starts))
    numbers, _, units = zip(*(value.partition(" ") for value in values))
    problem = Problem(options.streamsim, options.runs, list(keys), list(units))
    logs = start = np.log([float(number) for number in numbers])

    for _ in range(max(1, options.rounds)):
        runs = problem.validate(logs)
        errors = log_errors(runs)
        nudged = [log_errors(problem.validate(logs + NUDGE * axis)) for axis in np.eye(len(logs))]
        slopes = (np.array(nudged) - errors).T / NUDGE
        measures = np.array([key for run in runs for key in run["measured"]])
        scatters = np.where(np.char.find(measures, "ttft") < 0, SCATTER, FIRST_TOKEN_SCATTER)
        series = np.unique([str(run["source"]) for run in runs for _ in run["measured"]], return_inverse=True)[1]
        held_apart = errors.copy()
        for fold in range(FOLDS):
            out = series % FOLDS == fold
            held_apart[out] += slopes[out] @ best_move(errors[~out], slopes[~out], scatters[~out], logs - start)
        logs = logs + best_move(errors, slopes, scatters, logs - start)

    fitted = log_errors(problem.validate(logs))
    for setting in problem.settings(logs):
        print(setting.replace("=", ": "))
    for measure in np.unique(measures):
        own, apart = (np.abs(np.expm1(each[measures == measure])) for each in (fitted, held_apart))
        print(f"# {measure}, {len(own)} runs: mean error {own.mean():.1%} and median {np.median(own):.1%};"
              f" on series held apart, {apart.mean():.1%} and {np.median(apart):.1%}")


if __name__ == "__main__":
    main()
