#include <fmt/core.h>

#include <random>

#include "config/quantities.h"
#include "scenario/loading.h"

namespace streamsim::loading {
namespace {

std::string utf16(const std::string& ascii, bool big_endian) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : ascii) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

Node scalar(const std::string& text, const std::string& key = "key") {
  return {.kind = Node::Kind::scalar, .key = key, .text = text};
}

TEST(Syntax, OrdinarySpellingsAgree) {
  const std::string json = R"({"cluster": {"device": "h100-sxm"}, "model": "qwen3-32b", "parallel": {"tp": 8},
	"workload": {"phase": "prefill", "batch": 2, "tokens": 1e3}})";
  for (const std::string& text :
       {"\xEF\xBB\xBF" + clean, join(split(clean, '\n'), "\r\n"), utf16(clean, false), utf16(clean, true),
        utf16(clean, false).substr(2), "---\n" + clean + "...\n# the end\n", std::string(trim(clean)),
        changed("1000", "1e3"), changed("1000", "1_000"), changed("1000", "1000.0"), changed("1000", "\"1000\""),
        changed("1000", "01000"), changed("h100-sxm", "H100_SXM"), changed("prefill", "Prefill"),
        changed("qwen3-32b", "Qwen/Qwen3-32B"), changed("tp: 8", "<<: [{tp: 8}, {tp: 2}]"),
        changed("tp: 8", "<<: {tp: 2}\n  tp: 8"), json, changed("\"model\"", "model", changed("\t", " ", json))}) {
    const ModelStep step = step_of(text);
    EXPECT_EQ(step.workload.tokens, 1000) << text;
    EXPECT_EQ(step.parallel.tp, 8) << text;
    EXPECT_EQ(step.model.hidden, 5120) << text;
  }
  EXPECT_EQ(load(changed("small", "größe 模型")).name, "größe 模型");
  EXPECT_EQ(step_of(changed("1000", "*n", changed("batch: 2", "batch: &n 2"))).workload.tokens, 2);
}

TEST(Syntax, WhatYamlCppWouldMisreadIsRefused) {
  EXPECT_THAT(refusal(clean + "  tp: 4\n"), says(":11:3:", "duplicate key 'tp'", "line 10"));
  EXPECT_THAT(refusal(" " + clean), says(":2:1:", "first line indented"));
  EXPECT_THAT(refusal(changed("small", "\"small")), says(":1:7:", "never closed"));
  EXPECT_THAT(refusal(changed("  device", "\tdevice")), says(":3:1:", "tab"));
  EXPECT_THAT(refusal(clean + "---\n" + clean), says(":11:1:", "second document"));
  EXPECT_THAT(refusal(clean + "...\nfusion: none\n"), says(":12:1:", "outside the document"));
  EXPECT_THAT(refusal(changed("batch: 2", "batch:")), says(":7:3:", "'batch' has no value"));
  EXPECT_THAT(refusal(changed("small", "!include x")), says("tag"));
  EXPECT_THAT(refusal(clean + "timing: {estimator: ideal\n"), says(":11:", "brace"));
  EXPECT_THAT(refusal(clean + "timing: {estimator:ideal}\n"), says("space after"));
  EXPECT_THAT(refusal(""), says("empty"));
  EXPECT_THAT(refusal("# nothing\n"), says("empty"));
  EXPECT_THAT(refusal("- a\n"), says("must be a map"));
  EXPECT_THAT(refusal(","), says(":1:1:"));
  EXPECT_THAT(refusal(changed("small", "gr\xF6\xDF")), says(":1:9:", "UTF-8"));
  EXPECT_THAT(refusal(changed("small", "a\x04")), says(":1:8:", "control character"));
}

TEST(Syntax, PastedTextIsReadOrExplained) {
  EXPECT_EQ(step_of("```yaml\n" + changed("  tp: 8", "\u00A0\u00A0tp:\u00A08") + "```\n").parallel.tp, 8);
  EXPECT_EQ(load(changed("small", "my\u00A0run")).name, "my\u00A0run");
  EXPECT_THAT(refusal("```\n" + changed("batch: 2", "batch: 0") + "```"), says(":8:10:"));
  EXPECT_EQ(load(changed("small", "\x1B[1;32msmall\x1B[0m")).name, "small");
  EXPECT_THAT(refusal("```yaml\n" + clean), says("Markdown fence"));
  EXPECT_THAT(refusal(changed("prefill", "\u201Cprefill\u201D")), says(":6:10:", "curly quotes"));
  EXPECT_THAT(refusal(changed("h100-sxm", "h100\u2013sxm")), says(":3:11:", "dash"));
  EXPECT_THAT(refusal(changed("1000", "1000\u200B")), says(":8:11:", "invisible"));
}

TEST(Syntax, CountsAreWholeAndInRange) {
  for (const std::string value : {"0", "-1", "2.5", ".nan", "nan", "inf", "two", "0x10", "1e400", "3e9", "[2]", "_2"})
    EXPECT_THAT(refusal(changed("batch: 2", "batch: " + value)), says(":7:10:", "'batch' must be a whole")) << value;
}

TEST(Syntax, LimitsStopFloods) {
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n";
  for (int i = 1; i < 10; ++i)
    bomb += fmt::format("a{0}: &a{0} [{1}]\n", i, join(Words(10, fmt::format("*a{}", i - 1))));
  EXPECT_THAT(refusal(bomb), says("aliases pass the limit"));
  EXPECT_THAT(refusal("a: &a [*a]\n"), says("inside the value"));
  EXPECT_THAT(refusal("a: [" + std::string(4'000'001, ',')), says(":1:1:", "4,000,000 values"));
  EXPECT_THAT(refusal("a: " + std::string(100'000, '[')), says("nesting"));
  EXPECT_THAT(refusal("a: " + std::string(64, '[') + std::string(64, ']')), says("nesting"));
  EXPECT_THAT(refusal("{\"a\": " + std::string(100'000, '[')), says("nesting"));
  EXPECT_THAT(refusal_of([] { Document({.path = "/dev/zero"}); }), says("larger than the limit"));
}

TEST(Syntax, JsonKeepsPositions) {
  const std::string json =
      "{\"name\": \"a \\\" ]: b\", \"model\": \"qwen3-32b\",\n\"cluster\":{\"devices\":-Infinity}}";
  EXPECT_THAT(refusal(json), says(":2:22:", "'devices'", "'-Infinity'"));
  EXPECT_THAT(refusal(R"({"name": "a", "name": "b"})"), says(":1:15:", "duplicate"));
  const Folder folder;
  const std::string path = folder.write("broken.json", "{\"name\": \"a\",\n}");
  EXPECT_THAT(refusal_of([&] { Document({.path = path}); }), says("broken.json:2:1:", "not valid JSON"));
}

TEST(Syntax, DamagedTextIsLoadedOrRefusedAtALine) {
  const std::string marks = "\"'[]{},:-#&*!|>?%\n\t .\\$0";
  std::mt19937 random(7);
  for (int trial = 0; trial < 1000; ++trial) {
    std::string text = clean;
    for (int cut = 0; cut < 3; ++cut) text[random() % text.size()] = marks[random() % marks.size()];
    EXPECT_THAT(refusal(text), ::testing::AnyOf("accepted", ::testing::StartsWith("scenario.yaml:"))) << text;
  }
}

TEST(Quantities, TakeTheirUnits) {
  EXPECT_EQ(as_time(scalar("5 us")), microseconds(5));
  EXPECT_EQ(as_time(scalar("5µs")), microseconds(5));
  EXPECT_EQ(as_time(scalar("1.5e-2 ms")), microseconds(15));
  EXPECT_EQ(as_time(scalar("2 min")), microseconds(120'000'000));
  EXPECT_EQ(as_time(scalar("0")), Time{});
  EXPECT_EQ(as_bytes(scalar("80 GB")).count, 80'000'000'000);
  EXPECT_EQ(as_bytes(scalar("1.5 KiB")).count, 1536);
  EXPECT_EQ(as_bytes(scalar("12935233536", "read_bytes")).count, 12'935'233'536);
  EXPECT_DOUBLE_EQ(as_bandwidth(scalar("400 Gb/s")).per_second, 50e9);
  EXPECT_DOUBLE_EQ(as_bandwidth(scalar("3.35 TB/s")).per_second, 3.35e12);
  EXPECT_DOUBLE_EQ(as_op_rate(scalar("989 TFLOP/s")).per_second, 989e12);
}

TEST(Quantities, AreNeverGuessed) {
  for (const std::string text : {"400", "400 GB", "400 gb/s", "GB/s", "1,5 GB/s"})
    EXPECT_THAT(refusal_of([&] { as_bandwidth(scalar(text)); }), says("unit")) << text;
  EXPECT_THAT(refusal_of([] { as_bytes(scalar("80", "capacity")); }), says("unit"));
  EXPECT_THAT(refusal_of([] { as_bandwidth(scalar("0 GB/s")); }), says("from 1 B/s"));
  EXPECT_THAT(refusal_of([] { as_time(scalar("-1 us")); }), says("from 0 s"));
  EXPECT_THAT(refusal_of([] { as_time(scalar("1e30 s")); }), says("to 1e6 s"));
}

}  // namespace
}  // namespace streamsim::loading
