"""The commands, as functions. Each takes what the command takes, and gives its JSON document as a typed result."""
import json
import math
import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .calls import Answer, Call, Progress
from .errors import ScenarioError, ScenarioWarning
from .estimators import Estimators
from .results import Calibration, Comparison, Frontier, Json, Plan, Result, Sweep, Validation
from .text import to_json

Path = str | os.PathLike[str]
Scenario = Path | Mapping[str, Any]  # a str is a path, or YAML text
Runs = Path | Sequence[Mapping[str, Any]]
Settings = Mapping[str, Any]  # by dotted key
Parts = tuple[Json, Callable[[], str], list[str]]  # of a result: its document, its page and its warnings


def _is_text(given: str) -> bool:
    return not os.path.exists(given) and ("\n" in given or ": " in given or given.lstrip().startswith(("{", "[")))


def _operand(given: Scenario | Runs) -> tuple[str, str | None]:
    """The word on the command line, and what stands for standard input."""
    if isinstance(given, str) and _is_text(given):
        return "-", given
    if isinstance(given, (str, os.PathLike)):
        return os.path.abspath(given), None
    return "-", to_json(given)


def _flags(**values: object) -> list[str]:
    return [f"--{name}" if value is True else f"--{name}={value}"
            for name, value in values.items() if value is not None and value is not False]


def _call(command: str, given: Scenario | Runs, settings: Settings | None, estimators: Estimators | None,
          new_kinds: Sequence[str], **flags: object) -> Call:
    operand, text = _operand(given)
    words = [f"--set={key}={to_json(value)}" for key, value in (settings or {}).items()]
    return Call([command, operand, "--json", *words, *_flags(**flags)], text, dict(estimators or {}), new_kinds)


def _read(answer: Answer) -> Json:
    data: Json = json.loads(answer.output)
    if "hazards" in data:
        raise ScenarioError("the program is unsafe: " + " ".join(data["hazards"]), key="schedule.program")
    for note in answer.notes:
        warnings.warn(note, ScenarioWarning, stacklevel=4)
    return data


def _is_same_step(first: Json, again: Json) -> bool:
    if "points" in first:
        return first == again
    return math.isclose(first.get("multi", first)["makespan_s"], again.get("multi", again)["makespan_s"], rel_tol=1e-3)


def _step(call: Call, trace: Path | None, progress: Progress | None = None) -> Parts:
    """A page needs every micro-batch of a step, which may take far longer than the answer, so it is made on demand."""
    answer = call.answer(*_flags(trace=trace), progress=progress)
    data = _read(answer)

    def page() -> str:
        again = call.answer(*_flags(trace=trace and os.devnull), with_page=True)
        if not _is_same_step(data, json.loads(again.output)):
            raise ScenarioError("a file or an estimator has changed since this result was made; run it again")
        return again.page
    return data, page, answer.notes


def _study(call: Call, progress: Progress | None) -> Parts:
    answer = call.answer(with_page=True, progress=progress)
    return _read(answer), lambda: answer.page, answer.notes


def run(scenario: Scenario, *, set: Settings | None = None, estimators: Estimators | None = None,
        new_kinds: Sequence[str] = (), ops: bool = False, trace: Path | None = None, jobs: int | None = None) -> Result:
    """How long does a step take, why, and does it fit?

    `set` changes keys, as in {"workload.batch": 8}. `estimators` has a function, or a list of them, for a kind of
    operator, and `new_kinds` names the kinds that only they know. `ops` lists every operator and the stream program.
    `trace` is a file to write for Perfetto. `jobs` is the number of threads, by default one for each core.
    """
    return Result(*_step(_call("run", scenario, set, estimators, new_kinds, ops=ops, jobs=jobs), trace))


def compare(scenario: Scenario, *, set: Settings | None = None, estimators: Estimators | None = None,
            new_kinds: Sequence[str] = (), ops: bool = False, trace: Path | None = None,
            progress: Progress | None = None, jobs: int | None = None) -> Comparison | Any:
    """What do more streams buy? A scenario with a `sweep` gives a Sweep of comparisons."""
    parts = _step(_call("compare", scenario, set, estimators, new_kinds, ops=ops, jobs=jobs), trace, progress)
    return Sweep(Comparison, *parts) if "points" in parts[0] else Comparison(*parts)


def sweep(scenario: Scenario, *, set: Settings | None = None, estimators: Estimators | None = None,
          new_kinds: Sequence[str] = (), ops: bool = False, progress: Progress | None = None,
          jobs: int | None = None) -> Sweep[Result]:
    """Runs every combination of the values under the scenario's `sweep`, and calls progress(done, total) as it goes."""
    return Sweep(Result, *_study(_call("sweep", scenario, set, estimators, new_kinds, ops=ops, jobs=jobs), progress))


def plan(scenario: Scenario, *, set: Settings | None = None, estimators: Estimators | None = None,
         progress: Progress | None = None, jobs: int | None = None) -> Plan | Any:
    """Which devices and layout meet my limits most cheaply? A scenario with a `sweep` gives a Sweep of plans."""
    parts = _study(_call("plan", scenario, set, estimators, (), jobs=jobs), progress)
    return Sweep(Plan, *parts) if "points" in parts[0] else Plan(*parts)


def pareto(scenario: Scenario, *, set: Settings | None = None, estimators: Estimators | None = None,
           progress: Progress | None = None, jobs: int | None = None) -> Frontier:
    """Which deployments does no other beat in both speed for a user and output for a device?"""
    return Frontier(*_study(_call("pareto", scenario, set, estimators, (), jobs=jobs), progress))


def validate(runs: Runs, *, set: Settings | None = None, estimators: Estimators | None = None,
             new_kinds: Sequence[str] = (), progress: Progress | None = None, jobs: int | None = None) -> Validation:
    """How close are the predictions to measured runs? `runs` is a path, YAML text or a list of dicts."""
    return Validation(*_study(_call("validate", runs, set, estimators, new_kinds, jobs=jobs), progress))


def calibrate(*measurements: Runs, device: Path | None = None, software: Path | None = None, output: Path | None = None,
              op: str | None = None, rows: str | None = None, progress: Progress | None = None,
              jobs: int | None = None) -> Calibration:
    """Fits `device` to files of kernel times, or `software` to measured runs, and writes the fit to `output`.

    Without an `output` it only scores the device.
    """
    operands = [_operand(each) for each in measurements]
    texts = [text for _, text in operands if text is not None]
    if len(texts) > (software is not None):
        raise TypeError("kernel times must be files, each an argument of its own, and measured runs one list")
    flags = _flags(device=device, software=software, output=output, check=not (output or software),
                   op=op, rows=rows, jobs=jobs)
    call = Call(["calibrate", *(word for word, _ in operands), "--json", *flags], next(iter(texts), None))
    return Calibration(*_study(call, progress))
