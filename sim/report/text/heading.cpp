#include "report/text/heading.h"

#include "report/text/layout.h"

namespace streamsim {

std::string heading(const std::string& name, const Facts& facts, const Words& shortfalls) {
  Table table("lw");
  for (const auto& [subject, fact] : facts) table.add({subject, fact});
  std::string text;
  for (const std::string& shortfall : shortfalls) text += paragraph(shortfall, "");
  return text + (text.empty() ? "" : "\n") + paragraph(name.empty() ? "Scenario" : name, "") + table.text();
}

std::string heading(const Scenario& scenario, const Sides& sides) {
  const Result& first = *sides.front().result;
  return heading(scenario.name, first.summary->describe(scenario, first), shortfalls_of(sides));
}

}  // namespace streamsim
