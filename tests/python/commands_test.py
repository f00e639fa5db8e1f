"""The package without PyTorch, against the command that pip installs beside it."""
import html
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
from importlib import metadata
from pathlib import Path

import pytest
import yaml

import streamsim

SCENARIOS = Path(__file__).resolve().parents[2] / "scenarios"
SMALL = {"cluster": {"device": "h100-sxm"}, "model": {"extends": "qwen3-0.6b", "layers": 2}, "parallel": {"tp": 2},
         "workload": {"phase": "decode", "batch": 2, "context": 256}}
SERVING = {"model": SMALL["model"], "cluster": SMALL["cluster"], "plan": {"max_devices": 1},
           "workload": {"phase": "serve",
                        "requests": {"count": 20, "rate": "5 /s", "input_tokens": 64, "output_tokens": 8}}}
# One product of 2 * 1000 * 500 * 2000 operations at 1 TFLOP/s: 2 ms.
PRODUCT = """
cluster:
  device: {extends: h100-sxm, name: slow, matrix: {bf16: 1 TFLOP/s}, memory: {bandwidth: 1 TB/s}}
timing: {estimator: ideal}
graph:
  inputs: {x: {shape: [1000, 500]}, w: {shape: [500, 2000]}}
  ops:
    - {name: project, op: matmul, inputs: [x, w]}
"""


def command(*words, scenario=None):
    program = Path(sys.executable).with_name("streamsim")
    return subprocess.run([program, *words], input=json.dumps(scenario), capture_output=True, text=True).stdout


def test_a_path_text_and_a_dict_give_the_commands_document():
    path = SCENARIOS / "branches.yaml"
    expected = json.loads(command("run", path, "--json"))
    for scenario in (path, str(path), path.read_text(), yaml.safe_load(path.read_text())):
        assert streamsim.run(scenario).to_dict() == expected
    assert command("--version").split()[1] == streamsim.__version__ == metadata.version("streamsim")


def test_it_needs_neither_pandas_nor_pytorch():
    code = f"import sys, streamsim; streamsim.run({SMALL}); assert not {{'torch', 'pandas', 'yaml'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_result_is_typed():
    result = streamsim.run(PRODUCT, set={"timing.operators.matmul.scale": 3, "name": "a: b # c"}, ops=True)
    assert (result.makespan_s, result.breakdown["compute_s"], result.fits) == (6e-3, 6e-3, True)
    assert (result.peak_memory_bytes, result["name"], result.tokens_per_s) == (7_000_000, "a: b # c", None)
    assert list(result.operators()["name"]) == ["project"]
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()
    served = streamsim.run({key: value for key, value in SERVING.items() if key != "plan"})
    assert served.serving["completed"] == 20 and served.tokens_per_s == served["serving.output_tokens_per_s"]
    assert served.ranges["serving.tpot_s.mean"] == tuple(served["ranges.serving.tpot_s.mean"])


def test_a_step_that_does_not_fit_is_a_result_with_a_warning():
    with pytest.warns(streamsim.ScenarioWarning):
        result = streamsim.run(PRODUCT, set={"cluster.device.memory.capacity": "1 MB"})
    assert not result.fits and result.warnings


def test_errors_have_their_place(tmp_path):
    path = tmp_path / "bad.yaml"
    path.write_text(PRODUCT.replace("[500, 2000]", "[5, 2000]"))
    with pytest.raises(streamsim.ScenarioError, match="cannot multiply") as caught:
        streamsim.run(path)
    assert (caught.value.file, caught.value.line, caught.value.key) == (str(path), 8, "graph.ops.0")
    unsafe = {"schedule.program": [{"wait": "never", "stream": "compute0"}, {"run": "project", "stream": "compute0"}]}
    for cause, scenario, options in [("missing.yaml", "missing.yaml", {}), ("jobs", PRODUCT, {"jobs": 0}),
                                     ("unsafe", PRODUCT, {"set": unsafe}),
                                     ("did you mean 'matmul'", PRODUCT, {"estimators": {"matmull": abs}})]:
        with pytest.raises(streamsim.ScenarioError, match=cause):
            streamsim.run(scenario, **options)


def test_the_page_is_the_commands_in_a_frame(tmp_path):
    path = tmp_path / "step.yaml"
    path.write_text(PRODUCT)
    command("compare", path, "--html", tmp_path / "page.html")
    found = streamsim.compare(path)
    assert html.escape((tmp_path / "page.html").read_text()) in found._repr_html_()
    stale = streamsim.run(path)
    path.write_text(PRODUCT.replace("1000", "3000"))
    with pytest.raises(streamsim.ScenarioError, match="has changed"):
        stale.to_html()


@pytest.mark.filterwarnings("ignore::streamsim.ScenarioWarning")
def test_a_sweep_is_a_frame_and_tells_its_progress():
    scenario, seen = SMALL | {"sweep": {"parallel.tp": range(2, 4), "workload.batch": [1, 4]}}, []
    sweep = streamsim.sweep(scenario, progress=lambda done, total: seen.append((done, total)), jobs=2)
    frame = sweep.to_pandas()
    assert seen == [(done, 4) for done in range(5)]
    assert list(frame.columns[:2]) == ["parallel.tp", "workload.batch"] and list(frame["parallel.tp"]) == [2, 2, 3, 3]
    assert frame["makespan_s"][1] == streamsim.run(SMALL, set={"workload.batch": frame["workload.batch"][1]}).makespan_s
    assert list(frame["error"].notna()) == [False, False, True, True] and "tp" in sweep.points[2].error
    assert "<html" in sweep.to_html()
    compared = streamsim.compare(scenario)
    assert compared.to_pandas()["speedup"][0] == compared.points[0].result.speedup >= 1
    assert "<html" in compared.to_html()


def test_estimators_stack_and_see_sizes():
    seen = []

    def by_size(op):
        return op.sizes["m"] * 1e-6

    found = streamsim.run(PRODUCT, estimators={"matmul": [seen.append, by_size, lambda op: 9]}, ops=True)
    assert (found.makespan_s, found["ops"][0]["estimator"]) == (1e-3, "by_size")
    assert seen[0].sizes == {"batch": 1, "m": 1000, "n": 2000, "k": 500} and seen[0].work.mma_ops == {"bf16": 2e9}
    assert seen[0].inputs[1] == streamsim.Tensor((500, 2000), "bf16")
    assert streamsim.run(PRODUCT, estimators={"matmul": lambda op: None}).to_dict() == streamsim.run(PRODUCT).to_dict()
    mine = streamsim.run(PRODUCT, set={"graph.ops.0.op": "mine"}, new_kinds=["mine"],
                         estimators={"mine": lambda op: streamsim.Work(mma_ops={"bf16": 5e9})})
    assert mine.makespan_s == 5e-3


@pytest.mark.parametrize("estimator, error", [
    (lambda op: 1 / 0, ZeroDivisionError), (lambda op: False, TypeError), (lambda op: "1 us", TypeError),
    (lambda op: -1, streamsim.ScenarioError), (lambda op: float("nan"), streamsim.ScenarioError), (3e-5, TypeError)])
def test_a_bad_estimator_stops_a_sweep_on_threads(estimator, error):
    with pytest.raises(error):
        streamsim.sweep(SMALL | {"sweep": {"workload.batch": [1, 2, 3]}}, estimators={"matmul": estimator}, jobs=3)


def test_ctrl_c_stops_a_sweep_and_other_threads_run_beside_it():
    # A shell starts a background job with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    started, seen = threading.Event(), []

    def interrupt():
        started.wait()
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        streamsim.sweep(SMALL | {"sweep": {"workload.context": range(1, 5000)}}, jobs=1,
                        progress=lambda done, total: (seen.append(done), started.set()))
    for thread in threading.enumerate():
        if thread.name.startswith("streamsim"):
            thread.join()
    assert seen[-1] < 1000


@pytest.mark.filterwarnings("ignore::streamsim.ScenarioWarning")
def test_a_plans_winner_runs_and_its_estimators_count():
    scenario = {key: value for key, value in SMALL.items() if key != "parallel"} | {"plan": {"max_devices": 2}}
    seen = []
    plan = streamsim.plan(scenario, progress=lambda done, total: seen.append(done))
    assert streamsim.run(plan.best.scenario).makespan_s == plan.best.result.makespan_s
    assert plan.to_pandas()["makespan_s"][0] == plan.best.result.makespan_s
    assert seen and "<html" in plan.to_html()
    assert streamsim.plan(scenario, estimators={"matmul": lambda op: 1}).best.result.makespan_s > 8
    assert streamsim.plan(scenario, set={"plan.limits.step_time": "1 ns"}).best is None
    assert len(streamsim.plan(scenario | {"sweep": {"workload.batch": [1, 2]}}).to_pandas()) == 2


@pytest.mark.filterwarnings("ignore::streamsim.ScenarioWarning")
def test_a_frontier_trades_speed_for_output():
    frontier = streamsim.pareto(SERVING, set={"model.layers": 28, "workload.requests.input_tokens": 2000,
                                              "workload.requests.output_tokens": 64})
    frame = frontier.to_pandas().sort_values("tokens_per_s_per_user")
    assert len(frame) == len(frontier.points) > 1 and frame["tokens_per_s_per_device"].is_monotonic_decreasing
    assert streamsim.run(frontier.points[0].scenario).fits and "<html" in frontier.to_html()


@pytest.mark.filterwarnings("ignore::streamsim.ScenarioWarning")
def test_a_software_profile_is_fitted(tmp_path):
    steps = [SMALL | {"software": "vllm", "workload": SMALL["workload"] | {"batch": batch}} for batch in (1, 8, 64)]
    runs = [{"id": str(place), "scenario": step, "measured": {"makespan_s": streamsim.run(step).makespan_s + 2e-3}}
            for place, step in enumerate(steps)]
    fit = streamsim.calibrate(runs, software="vllm", output=tmp_path / "mine.yaml")
    assert len(fit.to_pandas()) > 0 and "vllm" in repr(fit)
    after = streamsim.validate(runs, set={"software": tmp_path / "mine.yaml"}).errors["makespan_s"]["mean"]
    assert after < streamsim.validate(runs).errors["makespan_s"]["mean"] / 2


def test_runs_are_scored():
    runs = [{"id": "one", "scenario": yaml.safe_load(PRODUCT), "measured": {"makespan_s": 2.5e-3}}]
    found = streamsim.validate(runs)
    assert found.errors["makespan_s"]["mean"] == pytest.approx(0.2)
    assert found.to_pandas()["predicted.makespan_s"][0] == 2e-3
    assert streamsim.validate(runs, estimators={"matmul": lambda op: 2.5e-3}).errors["makespan_s"]["worst"] == 0


@pytest.mark.filterwarnings("ignore::streamsim.ScenarioWarning")
def test_a_device_is_fitted(tmp_path):
    table, output = tmp_path / "gemm.csv", tmp_path / "mine.yaml"
    table.write_text("m,n,k,time_us\n" + "".join(f"{m},{n},4096,{5 + m * n * 4096 / 1e8 + n / 200}\n"
                                                 for m in (1, 64, 512, 4096) for n in (1024, 4096, 8192)))
    row = streamsim.calibrate(table, device="h100-sxm", output=output).to_pandas().iloc[0]
    assert row["error_after"] < row["error_before"] / 2
    assert streamsim.calibrate(table, device=output)["kernels"][0]["error_before"] < row["error_before"] / 2


def test_yaml_reads_back():
    scenario = yaml.safe_load(PRODUCT) | {"name": "no", "odd": {"0.w": [1e-05, None, True, "null", "a: b\n", "é", {}]}}
    assert yaml.safe_load(streamsim.to_yaml(scenario)) == scenario
