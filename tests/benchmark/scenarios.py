"""The scenarios that the benchmark times."""
import random
from typing import Any

Scenario = dict[str, Any]

CLUSTER = {"device": "h100-sxm"}
STEP: Scenario = {"cluster": CLUSTER, "model": "qwen3-32b", "parallel": {"tp": 8},
                  "workload": {"phase": "prefill", "batch": 4, "tokens": 4096}}


def mlp_layers(layers: int, devices: int) -> Scenario:
    """Eight operators a layer. Half of the batch is summed within nodes, and half across them."""
    widths = random.Random(1)
    node = min(devices, 8)
    groups = [{"size": node, "stride": 1}, {"size": devices // node, "stride": node}]
    ops: list[Scenario] = []
    for layer in range(layers):
        for half, group in enumerate(groups):
            width, name = 256 * widths.randint(8, 32), f"{layer}_{half}"
            ops += [{"name": f"up{name}", "op": "matmul", "m": 4096, "n": width, "k": 4096,
                     "inputs": [f"sum{layer - 1}_{half}" if layer else f"x{half}"]},
                    {"name": f"act{name}", "op": "gelu", "inputs": [f"up{name}"]},
                    {"name": f"down{name}", "op": "matmul", "m": 4096, "n": 4096, "k": width, "inputs": [f"act{name}"]},
                    {"name": f"sum{name}", "op": "all_reduce", "inputs": [f"down{name}"], "group": group}]
    return {"inputs": {f"x{half}": {"shape": [4096, 4096], "dtype": "bf16"} for half in (0, 1)}, "ops": ops}


def million(devices: int) -> Scenario:
    """2^20 operators in all. Every device has a speed of its own, so none folds into another."""
    stragglers = [{"rank": rank, "slowdown": 1 + (rank * 37 % 512) / 5120} for rank in range(devices)]
    repeat = {"count": 4096 // devices, "carry": {"x0": "sum31_0", "x1": "sum31_1"}}
    return {"cluster": {**CLUSTER, "devices": devices, "stragglers": stragglers},
            "schedule": {"policy": "roles", "sync_overhead": "0 us"},
            "graph": {**mlp_layers(32, devices), "repeat": repeat}}


def deep(layers: int) -> Scenario:
    return {**STEP, "model": {"extends": "qwen3-0.6b", "layers": layers}}


def wide(ranks: int) -> Scenario:
    return {"cluster": CLUSTER, "model": "llama-3.1-70b", "parallel": {"tp": 8, "dp": ranks // 8},
            "workload": {"phase": "prefill", "batch": ranks // 8, "tokens": 4096}}


def training(micro_batches: int) -> Scenario:
    return {"cluster": CLUSTER, "model": "llama-3.1-405b",
            "workload": {"phase": "train", "batch": 128 * micro_batches, "tokens": 4096},
            "parallel": {"tp": 8, "pp": 16, "dp": 128, "vpp": 4, "sharding": "zero1", "sequence_parallel": True},
            "schedule": {"overlap": "none"}}


def serving(requests: int) -> Scenario:
    traffic = {"count": requests, "rate": "15/s", "input_tokens": 1024, "output_tokens": 256}
    return {"cluster": CLUSTER, "model": "llama-3.1-8b", "workload": {"phase": "serve", "requests": traffic}}


def hand_written(operators: int) -> Scenario:
    return {"cluster": {**CLUSTER, "devices": 16}, "graph": mlp_layers(operators // 8, 16)}


def thousand_points() -> Scenario:
    return {**STEP, "sweep": {"parallel.tp": [1, 2, 4, 8], "workload.batch": list(range(1, 26)),
                              "workload.tokens": [512 * i for i in range(1, 11)]}}
