"""The schema passes what the loader accepts, and flags the slips that the loader refuses."""
import unittest
from pathlib import Path

import yaml
from jsonschema import Draft7Validator

from pages import PAGES, ROOT
from program import SCHEMA, output_of, readers_folder, scenario_in, shell, shipped_scenarios

VALIDATOR = Draft7Validator(SCHEMA)
DEVICE = "cluster: {device: h100-sxm}\n"
MODEL = DEVICE + "model: qwen3-0.6b\n"
STEP = MODEL + "workload: {phase: prefill, tokens: 64}\n"
GRAPH = DEVICE + "graph:\n  vars: {T: 8}\n  ops:\n    - "

GOOD = [
    MODEL + "workload: {phase: PreFill, tokens: 1e2, batch: '2', context: 1_0, routing: Power-Law-1.5}",
    STEP + "parallel: {tp: 2.0, sequence_parallel: 'Yes', cp_exchange: all-to-all}\nschedule:\nname: 7",
    STEP + "schedule: {overlap: chunks, sync_overhead: 0, memory_cap: 40GiB}",
    STEP + "software: {extends: vllm, host_time: 5 µs}",
    STEP + "sweep: {workload.batch: [1, 2], parallel: {tp: [1]}, cluster.device.interconnect.0.latency: [1 us]}",
    STEP + "plan: {device_types: l40s, vary: {precision: [fp8]}}",
    DEVICE + "model: {extends: Qwen/Qwen3-0.6B, max_positions: null}\nworkload: {phase: decode}",
    "cluster: {device: {extends: l40s, matrix: {BF16: 9 TFLOPS}}}\ngraph: {ops: [{name: a, op: compute, time: 1 us}]}",
    GRAPH + "{name: a, op: MatMul, m: $T, n: 8, k: 8, time: $T us}",
    GRAPH + "&a {name: a, op: custom, read_bytes: 64, mma_ops: {fp8: 1e9}}\n    - {<<: *a, name: b}",
    GRAPH + "{name: a, op: all-reduce, bytes: $T MiB, group: {size: 2}}",
    GRAPH + "{name: a, op: mine, read_bytes: 8}\ntiming: {operators: {mine: {new: true}}}",
]

BAD = [
    STEP + "paralel: {tp: 2}",
    STEP + "parallel: {tpp: 2}",
    STEP + "parallel: {tp: two}",
    STEP + "parallel: {tp: 1.5}",
    STEP + "parallel: {sequence_parallel: maybe}",
    STEP + "precision: fp7",
    STEP + "schedule: {policy: fastest}",
    STEP + "schedule: {overlap: [chunk]}",
    STEP + "schedule: {sync_overhead: 5}",
    STEP + "schedule: {sync_overhead: 5 GB}",
    STEP + "schedule: {memory_cap: 4000000000}",
    STEP + "schedule: {program: [{launch: a}]}",
    STEP + "timing: {operators: {matmul: {scael: 2}}}",
    STEP + "sweep: {workload.bacth: [1, 2]}",
    STEP + "sweep: {workload.batch: 2}",
    STEP.replace("h100-sxm", "{extends: h100-sxm, matrix: {bf17: 1 TFLOP/s}}"),
    STEP.replace("h100-sxm", "{extends: h100-sxm, calibration: {matmul: {lunch: 1 us}}}"),
    GRAPH + "{name: a, op: matmull, time: 1 us}",
    GRAPH + "{name: a, op: matmul, m: 8, n: 8, k: 8, heads: 2}",
    GRAPH + "{name: a, op: relu, time: 1 us, group: {size: 2}}",
]


def status_of(text: str, folder: Path) -> int:
    (folder / "example.yaml").write_text(text)
    return shell(f"streamsim {'sweep' if 'sweep:' in text else 'run'} example.yaml", folder).returncode


class Schema(unittest.TestCase):
    def test_is_a_schema(self) -> None:
        Draft7Validator.check_schema(SCHEMA)

    def test_a_default_may_be_written_and_changes_nothing(self) -> None:
        step = yaml.safe_load(STEP + "software: {name: plain}")
        stated = dict(step)
        for section in ("workload", "parallel", "software", "timing", "schedule"):
            keys = SCHEMA["definitions"][section]["properties"]
            stated[section] = step.get(section, {}) | {
                key: row["default"] for key, row in keys.items()
                if key not in ("<<", "replicas", "prefix_cache", "router") and "default" in row}  # those of serving
        self.assertEqual(stated["software"]["max_batch"], 256)
        VALIDATOR.validate(stated)
        results = []
        with readers_folder() as folder:
            for scenario in (step, stated):
                (folder / "example.yaml").write_text(yaml.safe_dump(scenario))
                results.append(output_of("run example.yaml --json", folder))
        self.assertEqual(*results)

    def test_shipped_scenarios_validate(self) -> None:
        for path, scenario in shipped_scenarios().items():
            with self.subTest(path=path):
                VALIDATOR.validate(scenario)

    def test_presets_validate(self) -> None:
        for folder, key in {"devices": "device", "devices/software": "software", "models": "model"}.items():
            for path in (ROOT / folder).glob("*.yaml"):
                section = {key: yaml.safe_load(path.read_text())}
                with self.subTest(path=path):
                    VALIDATOR.validate({"cluster": section} if key == "device" else section)

    def test_scenarios_of_the_manual_validate(self) -> None:
        for page in PAGES:
            for block in page.blocks():
                if block.language == "yaml" and block.is_run:
                    with self.subTest(page=page.name):
                        VALIDATOR.validate(scenario_in(block))

    def test_printed_program_validates(self) -> None:
        result = yaml.safe_load(output_of("compare scenarios/chunked-overlap.yaml --json --ops"))
        VALIDATOR.validate({"schedule": {"program": result["multi"]["program"]}})

    def test_agrees_with_the_loader(self) -> None:
        with readers_folder() as folder:
            for text in GOOD + BAD:
                with self.subTest(text=text):
                    self.assertEqual(status_of(text, folder), 0 if text in GOOD else 2)
                    self.assertEqual(VALIDATOR.is_valid(yaml.safe_load(text)), text in GOOD)
