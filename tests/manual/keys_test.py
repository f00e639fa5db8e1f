"""Every key of a scenario and of a result is in one row of the manual, and no row has a key that does not exist.

A scenario's tables are made by scripts/key_tables.py. A result's table says in its first cell what it describes:
"Result of `plan`" or "Result in `memory`".
"""
import json
import re
import runpy
import unittest
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pages import PAGES, ROOT, quoted
from program import SCHEMA, output_of, readers_folder

Row = dict[str, str]

PRICED = "--set cluster.device.price_per_hour=2"
SMALL = "--device h100-sxm --model qwen3-0.6b"
SERVING = "--set 'workload={phase: serve, requests: {count: 20, input_tokens: 64, output_tokens: 8}}'"
RUNS = [
    f"run {SMALL} {PRICED} --ops --set parallel.pp=2"
    " --set 'workload={phase: train, batch: 2, tokens: 64, token_budget: 1e9}'",
    f"run {SMALL} {PRICED} {SERVING}",
    "run scenarios/fp8-cast-fusion.yaml --set fusion=basic --ops",
    "run scenarios/split-kv-decode.yaml",
    "run scenarios/replay.yaml",
    "compare scenarios/qwen3-32b-prefill.yaml --set model.layers=4 --set schedule.overlap=split_batch",
    "verify scenarios/stream-program.yaml",
    f"sweep {SMALL} scenarios/llama-decode.yaml --set 'sweep.parallel.tp=[1, 3]'",
    f"plan {SMALL} {PRICED} {SERVING} --set plan.max_devices=2",
    f"plan {SMALL} --set workload.phase=decode --set 'plan={{max_devices: 2, limits: {{step_time: 1 us}}}}'",
    f"plan {SMALL} --set 'workload={{phase: decode, batch: 64, context: 4096}}' --set cluster.devices=2",
    f"pareto {SMALL} {PRICED} {SERVING} --set plan.max_devices=2",
    "calibrate --device h100-sxm gemm.csv --output fitted.yaml",
    "validate runs.yaml",
]
WRITTEN_AS_INPUT = {"settings", "scenario", "program", "rewrite_settings"}
BY_RESULT_KEY = {"validate.runs.predicted", "validate.runs.measured", "validate.by_source.errors", "run.ranges",
                 "compare.ranges"}
WHOLE_RESULTS = {"single", "multi", "result"}


def steps_of(path: str) -> list[str]:
    """Lists and the user's own NAMES are not steps."""
    return [step for step in path.replace("[]", "").split(".") if step and not step.isupper()]


def rows_under(title: str) -> Iterator[tuple[str, list[str], Row]]:
    for page in PAGES:
        for table in page.tables():
            if re.match(title, table.heading[0]):
                for cells in table.rows:
                    assert len(cells) == len(table.heading), cells
                    yield table.heading[0], quoted(cells[0]), dict(zip(table.heading, cells))


def result_keys(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from result_keys(item, path)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}", inner
            if f"{path}.{key}" == "validate.errors":  # by the user's own keys
                yield from result_keys(list(inner.values()), "validate.errors")
            elif key not in WRITTEN_AS_INPUT and f"{path}.{key}" not in BY_RESULT_KEY:
                yield from result_keys(inner, "run" if key in WHOLE_RESULTS else f"{path}.{key}")


class ScenarioKeys(unittest.TestCase):
    def test_the_tables_are_those_of_the_schema(self) -> None:
        for path, text in runpy.run_path(str(ROOT / "scripts/key_tables.py"))["rewritten_pages"](SCHEMA).items():
            self.assertEqual(path.read_text(), text, "run: streamsim schema | scripts/key_tables.py")

    def test_show_lists_the_parameters_of_calibration(self) -> None:
        shown = output_of("show h100-sxm")
        for model, schema in SCHEMA["definitions"]["calibration"]["properties"].items():
            if model != "<<":
                listed = re.findall(r"^  (\w+)", shown.split(f"\ncalibration.{model}")[1].split("\n\n")[0], re.M)
                self.assertEqual({*listed, "<<"}, schema["anyOf"][0]["properties"].keys())


class ResultKeys(unittest.TestCase):
    def test_each_is_in_one_row(self) -> None:
        printed: dict[str, Any] = {}
        with readers_folder() as folder:
            for run in RUNS:
                printed.update(result_keys(json.loads(output_of(run + " --json", folder)), run.split()[0]))
        rows: Counter[str] = Counter()
        for title, names, row in rows_under("Result (of|in) "):
            command, *scopes = quoted(title) if title.startswith("Result of") else ["run", *quoted(title)]
            for name in names:
                paths = {".".join(steps_of(f"{command}.{scope}.{name}")) for scope in scopes or [""]} & printed.keys()
                rows.update(paths)
                with self.subTest(title=title, name=name):
                    self.assertTrue(paths, "no run printed it")
                    self.assertTrue(row["Holds"])
                    for ending, unit in (("_per_s", "1/s"), ("_s", "s"), ("_bytes", "Bytes")):
                        if name.endswith(ending):
                            self.assertEqual(row["Unit"], unit)
                            break
                    if any(type(printed[path]) in (int, float) for path in paths):
                        self.assertTrue(row["Unit"], "a number has a unit")
        self.assertEqual([path for path, count in rows.items() if count > 1], [])
        parents = {path.rpartition(".")[0] for path in printed}
        self.assertEqual(printed.keys() - rows.keys() - parents, set())
