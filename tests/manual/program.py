"""Runs the built program in a folder that holds what the manual takes its reader to have."""
import contextlib
import gzip
import json
import os
import re
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from pages import ROOT, Block

STREAMSIM = Path(os.environ.get("STREAMSIM", ROOT / "build/streamsim")).resolve()

GEMM = "m,n,k,time_us\n" + "".join(
    f"{m},{n},4096,{5 + m * n * 4096 / 3e8 + n / 400:.2f}\n" for m in (1, 64, 512, 4096) for n in (1024, 4096, 8192))
ATTENTION = "batch,q_len,kv_len,heads,kv_heads,head_dim,time_us\n1,1024,1024,32,8,128,50\n"
ALL_REDUCE = (
    "# Collective test starting: all_reduce_perf\n# nThread 1 nGpus 1 minBytes 8 maxBytes 1000000\n# Using devices\n"
    + "".join(f"#  Rank {rank} Group 0 Pid 7 on host device {rank} [0x07] GPU\n" for rank in range(8))
    + "#  size  count  type  redop  root  time  algbw  busbw  #wrong  time  algbw  busbw  #wrong\n"
    + "  1000000  250000  float  sum  -1  50.00  20.00  35.00  0  50.00  20.00  35.00  0\n")
MEASURED = ("- {id: good, scenario: scenarios/branches.yaml, measured: {makespan_s: 0.001}}\n"
            "- {id: refused, scenario: {name: empty}, measured: {makespan_s: 0.001}}\n")
CONFIG = {"model_type": "llama", "num_hidden_layers": 2, "hidden_size": 512, "num_attention_heads": 8,
          "intermediate_size": 1024, "vocab_size": 1000}


def shell(command: str, folder: Path = ROOT) -> subprocess.CompletedProcess[str]:
    """Every way of naming the program stands for the binary under test, so that nothing is built or installed."""
    command = re.sub(r"^(streamsim|build/streamsim|scripts/run) ", shlex.quote(str(STREAMSIM)) + " ", command)
    return subprocess.run(["bash", "-c", command], cwd=folder, capture_output=True, text=True, timeout=600,
                          stdin=subprocess.DEVNULL)


def output_of(arguments: str, folder: Path = ROOT) -> str:
    done = shell("streamsim " + arguments, folder)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


@contextlib.contextmanager
def readers_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "scenarios").symlink_to(ROOT / "scenarios")
        (folder / "path/to").mkdir(parents=True)
        for file, text in {"gemm.csv": GEMM, "attention.csv": ATTENTION, "all_reduce.log": ALL_REDUCE,
                           "path/to/config.json": json.dumps(CONFIG), "runs.yaml": MEASURED}.items():
            (folder / file).write_text(text)
        trace = (ROOT / "scenarios/traces/synthetic-step.json").read_bytes()
        (folder / "trace.json.gz").write_bytes(gzip.compress(trace))
        yield folder


def scenario_in(block: Block) -> dict[str, Any]:
    """An example may leave out the parts that it is not about."""
    written: dict[str, Any] = yaml.safe_load(block.text)
    if "matrix" in written:
        written = {"cluster": {"device": written}}
    usual: dict[str, Any] = {} if written.keys() & {"plan", "replay"} else {"cluster": {"device": "h100-sxm"}}
    if not written.keys() & {"graph", "dataflow", "replay"}:
        usual |= {"model": "qwen3-0.6b", "workload": {"phase": "prefill", "tokens": 128}}
    return usual | written


def shipped_scenarios() -> dict[Path, Any]:
    return {path: yaml.safe_load(path.read_text()) for path in sorted((ROOT / "scenarios").rglob("*.yaml"))
            if path.parent.name != "runs"}


SCHEMA: dict[str, Any] = json.loads(output_of("schema"))
COMMANDS = re.findall(r"^  (\w+)", output_of("--help").split("\nCommands\n")[1].split("\n\n")[0], re.M)
HELP = {command: output_of(f"{command} --help") for command in COMMANDS}
FLAGS = {command: set(re.findall(r"^  (--[\w-]+)", text, re.M)) for command, text in HELP.items()}
