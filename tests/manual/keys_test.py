"""Every key of a scenario and of a result is in one row of the manual, and no row has a key that does not exist.

A table says in its first cell what it describes: "Key of `cluster`", "Result of `plan`" or "Result in `memory`".
"""
import json
import re
import unittest
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pages import PAGES, quoted
from program import SCHEMA, output_of, readers_folder

Json = dict[str, Any]
Row = dict[str, str]

UNITS = {"time": "Time", "size": "Size", "bandwidth": "Bandwidth", "op_rate": "Operation rate", "frequency": "Rate",
         "count": "Count", "number": "Number", "flag": "Flag"}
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
    "compare scenarios/qwen3-32b-prefill.yaml --set model.layers=4",
    "verify scenarios/stream-program.yaml",
    f"sweep {SMALL} scenarios/llama-decode.yaml --set 'sweep.parallel.tp=[1, 3]'",
    f"plan {SMALL} {PRICED} {SERVING} --set plan.max_devices=2",
    f"plan {SMALL} --set workload.phase=decode --set 'plan={{max_devices: 2, limits: {{step_time: 1 us}}}}'",
    "calibrate --device h100-sxm gemm.csv --output fitted.yaml",
    "validate runs.yaml",
]
WRITTEN_AS_INPUT = {"settings", "scenario", "program", "rewrite_settings"}
BY_MEASURED_KEY = {"validate.runs.predicted", "validate.runs.measured", "validate.by_source.errors"}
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


def options_of(schema: Json) -> Iterator[Json]:
    """The ways to write a value, through lists and maps by name."""
    yield schema
    for inner in [*schema.get("anyOf", []), schema.get("items"), schema.get("additionalProperties")]:
        if isinstance(inner, dict):
            yield from options_of(inner)


def references_in(schema: Json) -> set[str]:
    return {option["$ref"].split("/")[-1] for option in options_of(schema) if "$ref" in option}


def sections() -> dict[str, Json]:
    found: dict[str, Json] = {"scenario": SCHEMA["properties"]}
    for name, definition in SCHEMA["definitions"].items():
        if "properties" in definition and name not in ("axes", "calibration"):
            found[name] = dict(definition["properties"])
    for rule in SCHEMA["definitions"]["op"]["allOf"]:
        found["op"] = rule["then"]["properties"] | found["op"]
    return {name: {key: value for key, value in keys.items() if key != "<<"} for name, keys in found.items()}


SECTIONS = sections()


def keys_along(path: str) -> list[tuple[str, str]]:
    """The section and the key of each step."""
    keys: list[tuple[str, str]] = []
    section = "scenario"
    for step in steps_of(path):
        assert step in SECTIONS.get(section, {}), f"there is no key {path}"
        keys.append((section, step))
        section = next(iter(references_in(SECTIONS[section][step]) & SECTIONS.keys()), "")
    return keys


def result_keys(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, list):
        for item in value:
            yield from result_keys(item, path)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}", inner
            if f"{path}.{key}" == "validate.errors":  # by the user's own keys
                yield from result_keys(list(inner.values()), "validate.errors")
            elif key not in WRITTEN_AS_INPUT and f"{path}.{key}" not in BY_MEASURED_KEY:
                yield from result_keys(inner, "run" if key in WHOLE_RESULTS else f"{path}.{key}")


class ScenarioKeys(unittest.TestCase):
    def check_row(self, row: Row, schema: Json) -> None:
        self.assertTrue(row["Meaning"] and row["Default"] and row["Takes"])
        if row["Takes"].startswith("As ["):
            return
        for kind in references_in(schema) & UNITS.keys():
            if kind != "count" or "size" not in references_in(schema):  # bytes may be a bare count
                self.assertIn(UNITS[kind].lower(), row["Takes"].lower())
        words = {word for option in options_of(schema) for word in option.get("enum", [])}
        if not re.match("Dtype|Format|List of steps", row["Takes"]):
            self.assertLessEqual(words, set(quoted(row["Takes"])))

    def test_each_is_in_one_row(self) -> None:
        rows: Counter[tuple[str, str]] = Counter()
        parents: set[tuple[str, str]] = set()
        for title, names, row in rows_under("Key of "):
            for name in names:
                paths = [keys_along(f"{scope}.{name}") for scope in quoted(title) or [""]]
                parents.update(key for path in paths for key in path[:-1])
                for section, key in {path[-1] for path in paths}:
                    rows[section, key] += 1
                    with self.subTest(section=section, key=key):
                        self.check_row(row, SECTIONS[section][key])
        self.assertEqual([key for key, count in rows.items() if count > 1], [])
        every = {(section, key) for section, keys in SECTIONS.items() for key in keys}
        self.assertEqual(every - rows.keys() - parents, set())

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
