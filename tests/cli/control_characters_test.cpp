// A user's text reaches the terminal by many ways, and must drive it by none.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "cli/invoke.h"
#include "core/text.h"

namespace streamsim {
namespace {

// CSI, NEL, DEL, a right-to-left override and an isolate, between two marks that must come through.
const std::string hostile = "qq\xC2\x9B\xC2\x85\x7F\xE2\x80\xAE\xE2\x81\xA6zz";

void expect_harmless(const std::string& text, const std::string& where) {
  EXPECT_THAT(text, ::testing::HasSubstr("qq")) << where;
  for (const char* control : {"\x9B", "\xC2\x85", "\x7F", "\xE2\x80\xAE", "\xE2\x81\xA6", "\x1B"})
    EXPECT_EQ(text.find(control), std::string::npos) << where;
}

class ControlCharacters : public ::testing::Test {
 protected:
  std::string write(const std::string& name, std::string_view text) const {
    return folder.write(name, fmt::format(fmt::runtime(text), hostile));
  }

  ScratchFolder folder;
  std::string graph = write("graph.yaml", R"(name: "{0}"
cluster: {{device: {{extends: l40s, name: "{0}"}}}}
graph: {{ops: [{{name: "{0}", op: compute, time: 1 ms}}]}}
sweep: {{name: ["{0}", b]}}
)");
  std::string runs = write("runs.yaml", R"(
- {{id: "{0}", source: "{0}", scenario: graph.yaml, measured: {{makespan_s: 1}}}}
- {{id: b, scenario: {{"{0}": 1}}, measured: {{"{0}": 1}}}}
)");
};

TEST_F(ControlCharacters, StayOutOfResultsAndErrors) {
  const std::string model = write("model.yaml", R"({{extends: gpt2, layers: 1, name: "{0}"}})");
  const std::string trace = write("trace.json", R"({{"traceEvents": [{{"ph": "X", "cat": "kernel", "name": "{0}",
      "pid": 0, "tid": 7, "ts": 0, "dur": 5, "args": {{"device": 0, "stream": 7}}}}]}})");
  const Words plan{"plan", write("plan.yaml", R"(model: model.yaml
workload: {{phase: prefill, tokens: 8}}
plan: {{max_devices: 1, device_types: [{{extends: l40s, name: "{0}"}}]}}
)")};
  for (Words words : std::vector<Words>{{"run", graph, "--ops"},
                                        {"compare", graph},
                                        {"sweep", graph},
                                        {"validate", runs},
                                        plan,
                                        {"run", "--set", "replay=" + trace, "--ops"},
                                        {"run", write("key.yaml", "\"{0}\": 1")},
                                        {"run", write(hostile + "\x9B\x1B.yaml", "a: 1")},
                                        {"run", folder.path("qq\x9B")},
                                        {"run", graph, "--set", hostile},
                                        {"run", "--" + hostile},
                                        {hostile}}) {
    for (int pass = 0; pass < 2; ++pass) {
      const Invocation done = invoke(words);
      expect_harmless(done.out + done.err, printable(join(words, " ")));
      words.emplace_back("--json");
    }
  }
  expect_harmless(invoke({"show", model}).out, "show");
}

// Any of them may be a terminal, or be shown on one.
TEST_F(ControlCharacters, StayOutOfFiles) {
  int count = 0;
  for (Words words : std::vector<Words>{{"run", graph, "--trace"},
                                        {"run", graph, "--svg"},
                                        {"run", graph, "--html"},
                                        {"sweep", graph, "--csv"},
                                        {"validate", runs, "--csv"},
                                        {"validate", runs, "--html"}}) {
    const std::string name = std::to_string(++count);
    words.push_back(folder.path(name));
    invoke(words);
    expect_harmless(folder.read(name), join(words, " "));
  }
}

TEST_F(ControlCharacters, JsonStillHoldsTheExactText) {
  EXPECT_EQ(nlohmann::json::parse(invoke({"run", graph, "--json"}).out)["name"], hostile);
  EXPECT_EQ(nlohmann::json::parse(invoke({"sweep", graph, "--json"}).out)["points"][0]["settings"]["name"], hostile);
}

}  // namespace
}  // namespace streamsim
