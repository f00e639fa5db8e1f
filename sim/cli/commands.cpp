#include "cli/commands.h"

#include <array>

namespace streamsim {
namespace {

constexpr auto table = std::to_array<Command>({
    {"run", "[SCENARIO]", "set model device json verbose ops trace chakra html svg csv no-fold jobs", run_scenario,
     "How long does a step take, why, and does it fit?",
     "SCENARIO is a YAML or JSON file, or - for standard input. With --model, --device and --set no file is needed.",
     "streamsim run scenarios/llama-decode.yaml --set workload.batch=128\n"
     "streamsim run --device h100-sxm --model qwen3-32b --set parallel.tp=8 \\\n"
     "  --set 'workload={phase: prefill, batch: 4, tokens: 4096}'"},
    {"compare", "[SCENARIO]", "set model device json verbose ops trace chakra html svg no-fold jobs", compare_scenario,
     "What do more streams buy?",
     "Sets one stream beside the best schedule found, with every rewrite allowed unless schedule.overlap says "
     "otherwise. With a 'sweep', it compares at each point and says where overlap starts to pay. SCENARIO is given as "
     "for run.",
     "streamsim compare scenarios/qwen3-32b-prefill.yaml\n"
     "streamsim compare scenarios/qwen3-32b-prefill.yaml --device l40s --trace trace.json"},
    {"verify", "SCENARIO", "set model device json jobs", verify_scenario, "Is this stream program safe?",
     "Checks schedule.program, or else the program that the scenario's policy makes, for missing waits, overwritten "
     "inputs, unrecorded events and deadlocks. It also lists the events and barriers that could go.",
     "streamsim verify scenarios/stream-program.yaml"},
    {"sweep", "SCENARIO", "set model device json ops html csv no-fold jobs", sweep_scenario,
     "How does the result move across these settings?",
     "Runs every combination of the values under the scenario's 'sweep' key. With --csv, rows are written as they "
     "finish, and the same command resumes an interrupted sweep. Under mpirun the ranks share the points.",
     "streamsim sweep scenarios/decode-sweep.yaml --csv points.csv\n"
     "streamsim sweep scenarios/llama-decode.yaml --set 'sweep.workload.batch=[1, 8, 64]'"},
    {"plan", "[SCENARIO]", "set model device json output html jobs", plan_scenario,
     "Which devices and layout meet my limits most cheaply?",
     "Searches what the scenario leaves open, under its 'plan' key, and confirms the leaders by full simulation. "
     "It prints the commands that launch the winner, and --output writes it as a scenario. With a 'sweep', each point "
     "is planned.",
     "streamsim plan scenarios/plans/serving.yaml --output winner.yaml\n"
     "streamsim plan scenarios/plans/training.yaml --set parallel.tp=8"},
    {"pareto", "[SCENARIO]", "set model device json csv html jobs", pareto_scenario,
     "How does a user's speed trade against each device's output?",
     "Finds the deployments of a server that no other beats in both tokens/s for each user and tokens/s for each "
     "device, pooled and disaggregated, on each kind of device. It takes the keys under 'plan', and chooses the load "
     "itself. Every point is a scenario that runs.",
     "streamsim pareto scenarios/plans/frontier.yaml --html frontier.html --csv frontier.csv"},
    {"calibrate", "FILE...", "device software output check op pool rows csv html json jobs", calibrate_device,
     "How well does a device or a stack match my measurements, and which fits them?",
     "Each FILE is a kernel table, as scripts/measure_kernels.py writes, or an unedited nccl-tests log. The output is "
     "a small device file that extends --device. With --software, FILE holds measured runs, as for validate, and the "
     "output is a software profile.",
     "streamsim calibrate --device h100-sxm gemm.csv all_reduce.log --output my-h100.yaml\n"
     "streamsim calibrate --device my-h100.yaml attention.csv --check"},
    {"validate", "RUNS", "set model device json csv html jobs", validate_runs,
     "How close are the predictions to runs that were measured?",
     "RUNS is a YAML list or JSON lines. Each run has an 'id', a 'scenario' (a map or a path), perhaps a 'source', and "
     "either 'measured', which maps result keys to numbers, or 'benchmark', a result file of 'vllm bench serve' or "
     "SGLang's bench_serving. --set changes every run. The status is 1 if a run is refused or does not fit.",
     "streamsim validate scenarios/runs/held-out.yaml --html accuracy.html"},
    {"list", "devices|models|software|operators", "", list_presets, "What ships with streamsim?",
     "'streamsim show NAME' gives the figures of one.", "streamsim list devices"},
    {"show", "NAME", "", show_named, "What are the figures of a device, a model, a software profile or an operator?",
     "NAME may also be the path of a device, model or software file, or a Hugging Face config.json or its folder.",
     "streamsim show h100-sxm\nstreamsim show path/to/config.json"},
    {"schema", "", "", print_schema, "Which keys may a scenario have?",
     "Prints a JSON Schema, with which an editor completes and checks scenarios. Save it, and start a scenario with "
     "the line '# yaml-language-server: $schema=streamsim.schema.json'.",
     "streamsim schema > streamsim.schema.json"},
    {"completion", "bash|zsh|fish", "", completion_script, "How does my shell complete these commands?",
     "Prints a script that completes commands, flags, preset names and files. An installed streamsim has these "
     "already.",
     "streamsim completion bash"},
});

}  // namespace

std::span<const Command> commands() { return table; }

}  // namespace streamsim
