#include "cli/invoke.h"
#include "config/axes.h"
#include "config/syntax/emit.h"
#include "scenario/loading.h"

namespace streamsim::loading {
namespace {

Axes axes_in(const Document& document) { return read_axes(*document.find("sweep")); }

TEST(Variation, ACopyLeavesItsOriginAlone) {
  const Document document = Document::from_text(clean);
  EXPECT_EQ(document.with({"parallel.tp=2"}).scenario().cluster.devices, 2);
  EXPECT_EQ(document.without("parallel").scenario().cluster.devices, 1);
  EXPECT_EQ(document.with({"cluster.device.sms=7"}).scenario().cluster.device.sms, 7);
  EXPECT_EQ(document.scenario().cluster.device.sms, 132);
  EXPECT_EQ(document.find("parallel.tp")->text, "8");
  EXPECT_EQ(document.find("parallel.pp.x"), nullptr);
}

TEST(Variation, TheLastAxisChangesFastestAndASettingReplacesItsValues) {
  const Axes axes = axes_in(Document::from_text("sweep: {a.b: [0], c: [x, {y: 1}]}", {"sweep.a.b=[1, 2]"}));
  Words all;
  for (const Combination& each : combinations(axes)) all.push_back(each[0].value.text + to_inline(each[1].value));
  EXPECT_EQ(all, (Words{"1x", "1{y: 1}", "2x", "2{y: 1}"}));
}

TEST(Variation, AKeyOutlivesAChangeOfItsParent) {
  const Document document = Document::from_text(clean + "sweep: {cluster.device.sms: [7], cluster.device: [l40s]}");
  const Device device = document.with_values(combination(axes_in(document), 0)).scenario().cluster.device;
  EXPECT_EQ(device.name, "l40s");
  EXPECT_EQ(device.sms, 7);
}

TEST(Variation, AWrittenDocumentRunsFromAnywhere) {
  const ScratchFolder folder;
  folder.write("gpu.yaml", "{extends: l40s, sms: 7}");
  const Document document({folder.write("s.yaml", clean + "sweep: {cluster.device: [gpu.yaml]}")});
  const Document point = document.with_values(combination(axes_in(document), 0)).without("sweep");
  for (const std::string name : {"a: \"b\" #c", "null", "007", "1e3", "- x", "true", "é"}) {
    const Document named = point.with({"name='" + name + "'"});
    for (const std::string& text : {named.to_yaml(), named.to_json()}) {
      EXPECT_EQ(load(text).name, name);
      EXPECT_EQ(load(text).cluster.device.sms, 7);
    }
  }
}

}  // namespace
}  // namespace streamsim::loading
