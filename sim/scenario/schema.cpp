#include "scenario/schema.h"

#include <fmt/core.h>

#include <cctype>
#include <map>
#include <nlohmann/json.hpp>

#include "config/extends.h"
#include "config/key_forms.h"
#include "config/presets.h"
#include "cost/kernel_model.h"
#include "frontends/dataflow/read_dataflow.h"
#include "frontends/graph/read_graph.h"
#include "graph/kinds.h"
#include "scenario/read_scenario.h"

namespace streamsim {
namespace {

using Json = nlohmann::ordered_json;
using Scalar = Form::Scalar;
using Table = Form::Table;

// A number may reach a validator as text: 1e3 and 1_000 do in some versions of YAML, and $T always.
constexpr std::string_view number_pattern = R"( *([-+]?[0-9.][0-9_.]*([eE][-+]?[0-9]+)?|\$[^ ]+) *)";

// The names of their definitions, in the order of the enums.
constexpr auto scalar_names = std::to_array<std::string_view>(
    {"", "text", "flag", "count", "number", "time", "size", "bandwidth", "op_rate", "frequency", "routing"});
constexpr auto table_names = std::to_array<std::string_view>({"", "op", "calibration", "stacks", "axes", "plan"});

Json reference(std::string_view name) { return {{"$ref", fmt::format("#/definitions/{}", name)}}; }
Json any_of(Json options) { return {{"anyOf", std::move(options)}}; }
Json of_type(std::string_view type) { return {{"type", type}}; }
Json matching(std::string_view pattern) { return {{"type", "string"}, {"pattern", fmt::format("^({})$", pattern)}}; }

// What `canonical` takes for the same word.
std::string any_spelling(std::string_view words) {
  std::string pattern;
  for (const char letter : words) {
    if (letter == '_')
      pattern += "[-_]";
    else if (std::islower(letter) != 0)
      pattern += {'[', letter, static_cast<char>(std::toupper(letter)), ']'};
    else
      pattern += letter;
  }
  return pattern;
}

// An editor offers the enum, and the pattern lets the other spellings pass.
Json choice_of(const Words& words) { return any_of({{{"enum", words}}, matching(any_spelling(join(words, "|")))}); }

Json closed_map(Json properties) {
  properties["<<"] = true;
  return {{"type", "object"}, {"properties", std::move(properties)}, {"additionalProperties", false}};
}

Words preset_names(std::string_view subject) {
  Words names;
  for (const Preset& preset : presets())
    if (preset.folder == preset_folder(subject)) names.emplace_back(preset.name);
  return names;
}

Json scalar_definitions() {
  const auto with_unit = [](Quantity quantity) {
    return any_of(
        {matching(fmt::format("{}({}) *|0|\\$[^ ]+", number_pattern, unit_pattern(quantity))), {{"const", 0}}});
  };
  return {{"text", {{"type", {"string", "number", "boolean"}}}},
          {"flag", any_of({of_type("boolean"), matching(any_spelling("true|yes|on|false|no|off"))})},
          {"count", any_of({of_type("integer"), matching(number_pattern)})},
          {"number", any_of({of_type("number"), matching(number_pattern)})},
          {"time", with_unit(Quantity::time)},
          {"size", with_unit(Quantity::size)},
          {"bandwidth", with_unit(Quantity::bandwidth)},
          {"op_rate", with_unit(Quantity::op_rate)},
          {"frequency", with_unit(Quantity::frequency)},
          {"routing", any_of({choice_of({"balanced", "uniform", "power_law_1.2"}),
                              matching(any_spelling("power_law_").append(number_pattern))})},
          {"dtype", choice_of({dtype_names.begin(), dtype_names.end()})}};
}

Json calibration_definition() {
  Json models;
  for (const KernelModel* model : kernel_models()) {
    Json parameters;
    for (const Parameter& parameter : model->parameters) {
      const Json value = reference(parameter.unit == Parameter::seconds ? "time" : "number");
      parameters[std::string(parameter.name)] = {{"description", parameter.meaning},
                                                 {"anyOf", {value, {{"type", "array"}, {"items", value}}}}};
    }
    models[std::string(model->name)] = any_of({closed_map(std::move(parameters)), of_type("null")});
  }
  return closed_map(std::move(models));
}

Json stacks_definition() {
  const auto or_empty = [](Json map) { return any_of({std::move(map), of_type("null")}); };
  const Json factor = any_of({reference("number"), {{"type", "array"}, {"items", reference("number")}}});
  Json models;
  for (const KernelModel* model : kernel_models()) {
    if (model->by_stack.empty()) continue;
    Json factors = {{"error", reference("number")}, {"served", reference("flag")}};
    for (const Parameter& parameter : model->parameters) factors[std::string(parameter.name)] = factor;
    models[std::string(model->name)] =
        or_empty({{"type", "object"},
                  {"propertyNames", {{"enum", Words(kernel_format_names.begin(), kernel_format_names.end())}}},
                  {"additionalProperties", or_empty(closed_map(std::move(factors)))}});
  }
  return {{"type", "object"}, {"additionalProperties", or_empty(closed_map(std::move(models)))}};
}

// Matches the dotted keys that lead into the section.
std::string path_pattern(const Section& section, const Section& plan) {
  Words paths;
  section.for_each_key([&](const Key& key) {
    const Form& form = key.form;
    std::string& path = paths.emplace_back(key.name);
    if (form.table == Table::plan)
      path += fmt::format(R"((\.({}))?)", path_pattern(plan, plan));
    else if (form.table != Table::none || form.may_be_list || form.may_be_by_dtype || form.name_levels > 0)
      path += R"((\..+)?)";
    else if (form.section != nullptr)
      path += fmt::format(R"((\.({}))?)", path_pattern(*form.section, plan));
  });
  return join(paths, "|");
}

Json axes_definition(const Section& plan) {
  const Json values = {{"type", {"array", "object"}}};
  Json offered;
  keys::scenario.for_each_key([&](const Key& outer) {
    const Section* section = outer.form.table == Table::plan ? &plan : outer.form.section;
    if (section == nullptr) return;
    section->for_each_key([&](const Key& inner) {
      offered[fmt::format("{}.{}", outer.name, inner.name)] = {{"description", inner.plain_meaning()}};
    });
  });
  return {{"type", "object"},
          {"propertyNames", matching("<<|" + path_pattern(keys::scenario, plan))},
          {"properties", std::move(offered)},
          {"patternProperties", {{"", values}}}};
}

// By their own keys, as many kinds have the same.
std::map<std::string, Words> writable_kinds() {
  std::map<std::string, Words> kinds;
  for (const KindInfo& kind : operator_kinds())
    if (kind.kind != OpKind::recv && kind.kind != OpKind::fusion && kind.kind != OpKind::host)
      kinds[own_keys_of(kind)].emplace_back(kind.name);
  return kinds;
}

Json has_kind(Json names) { return {{"properties", {{"op", std::move(names)}}}, {"required", {"op"}}}; }

bool is_json_literal(const Form& form) {
  return form.scalar == Scalar::flag || form.scalar == Scalar::count || form.scalar == Scalar::number;
}

// Such as "list of presets, paths or maps".
std::string takes(const Form& form) {
  Words ways;
  if (!form.nouns.empty())
    ways = split(form.nouns, '|');
  else
    for (const std::string_view word : form.words) ways.push_back(fmt::format("`{}`", word));
  if (form.section != nullptr || ways.empty()) ways.emplace_back("map");
  for (std::string& way : ways)
    if ((form.may_be_list || form.name_levels > 0) && !way.ends_with('`')) way += 's';
  const std::string last = ways.back();
  ways.pop_back();
  return fmt::format("{}{}{}{}", form.may_be_list ? "list of " : "", ways.empty() ? "" : join(ways) + " or ", last,
                     form.name_levels > 0 ? " by name" : "");
}

Json manual_row(const Key& key) {
  const std::string value = key.default_value();
  std::string fallback = value.empty() ? std::string(key.fallback) : fmt::format("`{}`", value);
  Json row = {{"key", key.name},
              {"takes", takes(key.form)},
              {"meaning", key.meaning},
              {"default", fallback.empty() ? "None" : std::move(fallback)}};
  if (keys::of_kinds.find(key.name) == &key)
    for (const KindInfo& kind : operator_kinds())
      if (has_word(own_keys_of(kind), key.name)) row["kinds"].push_back(kind.name);
  if (key.form.section == nullptr) return row;
  std::string path = fmt::format("{}{}.", key.name, key.form.may_be_list ? "[]" : "");
  for (int level = 0; level < key.form.name_levels; ++level) path += "NAME.";
  row["inner"] = {{"section", key.form.section->name}, {"path", path}};
  return row;
}

// By the name of the section, for this one and all that it leads to.
void add_manual_rows(const Section& section, Json& tables) {
  Json rows = Json::array();
  for (const Key& key : section.keys) {
    rows.push_back(manual_row(key));
    if (key.form.section != nullptr) add_manual_rows(*key.form.section, tables);
  }
  for (const Section* part : section.parts)
    if (part != nullptr) add_manual_rows(*part, tables);
  tables[std::string(section.name)] = std::move(rows);
}

class SchemaWriter {
 public:
  Json write(const Section& plan) && {
    defined(plan);
    definitions_["calibration"] = calibration_definition();
    definitions_["stacks"] = stacks_definition();
    definitions_["axes"] = axes_definition(plan);
    define_operators();
    Json schema = {{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "A streamsim scenario"}};
    schema.update(closed_map(properties_of(keys::scenario)));
    // Where no `timing` can define a new kind of operator, an unknown kind is a mistake.
    schema["if"] = Json::parse(R"({"properties": {"timing": false, "extends": false, "<<": false}})");
    schema["if"]["properties"]["cluster"]["properties"]["device"]["enum"] = preset_names("device");
    schema["then"]["properties"]["graph"]["properties"]["ops"]["items"]["properties"]["op"] = reference("kind");
    schema["definitions"] = std::move(definitions_);
    for (const Section* section : {&keys::scenario, &plan, &keys::any_operator, &keys::of_kinds})
      add_manual_rows(*section, schema["x-manual"]);
    return schema;
  }

 private:
  // `subject` is what a preset here would be of.
  Json options_for(const Key& key, std::string_view subject) {
    const Form& form = key.form;
    Json options = Json::array();
    if (form.scalar == Scalar::preset)
      options.push_back({{"type", "string"}, {"examples", preset_names(form.section ? form.section->name : subject)}});
    else if (form.scalar != Scalar::none)
      options.push_back(reference(spelled(form.scalar, scalar_names)));
    if (form.scalar == Scalar::size && takes_bare_count(key.name)) options.push_back(reference("count"));
    if (!form.words.empty()) options.push_back(choice_of({form.words.begin(), form.words.end()}));
    if (form.section != nullptr) options.push_back(defined(*form.section));
    if (form.table != Table::none) options.push_back(reference(spelled(form.table, table_names)));
    const Json one = any_of(options);
    if (form.may_be_list) options.push_back({{"type", "array"}, {"items", one}});
    if (form.may_be_by_dtype)
      options.push_back({{"type", "object"}, {"propertyNames", reference("dtype")}, {"additionalProperties", one}});
    for (int level = 0; level < form.name_levels; ++level) {
      options.push_back(of_type("null"));
      options = Json::array(
          {{{"type", "object"}, {"properties", {{"<<", true}}}, {"additionalProperties", any_of(std::move(options))}}});
    }
    options.push_back(of_type("null"));  // an empty section, or a key that is unset
    return options;
  }

  Json property(const Key& key, std::string_view subject = "") {
    Json property = {{"description", key.plain_meaning()}, {"anyOf", options_for(key, subject)}};
    if (const std::string value = key.default_value(); !value.empty())
      property["default"] = is_json_literal(key.form) ? Json::parse(value) : Json(value);
    // Said again outside the anyOf, so that a validator blames the wrong key and not its whole section.
    if (const Form& form = key.form; form.section != nullptr && form.name_levels == 0 && !form.may_be_by_dtype)
      property.update({{"if", of_type("object")}, {"then", defined(*form.section)}});
    if (key.form.table == Table::plan) property.update({{"if", of_type("object")}, {"then", reference("plan")}});
    return property;
  }

  Json properties_of(const Section& section) {
    Json properties;
    section.for_each_key([&](const Key& key) { properties[std::string(key.name)] = property(key, section.name); });
    return properties;
  }

  Json defined(const Section& section) {
    if (const std::string name(section.name); !definitions_.contains(name)) {
      Json map = closed_map(properties_of(section));
      definitions_[name] = std::move(map);
    }
    return reference(section.name);
  }

  Json operator_with(const std::string& own_keys) {
    Json properties;
    keys::any_operator.for_each_key([&](const Key& key) { properties[std::string(key.name)] = true; });
    keys::of_kinds.for_each_key([&](const Key& key) {
      if (has_word(own_keys, key.name)) properties[std::string(key.name)] = property(key);
    });
    return closed_map(std::move(properties));
  }

  void define_operators() {
    Json rules;
    Words all;
    for (const auto& [own_keys, kinds] : writable_kinds()) {
      rules.push_back({{"if", has_kind(choice_of(kinds))}, {"then", operator_with(own_keys)}});
      all.insert(all.end(), kinds.begin(), kinds.end());
    }
    rules.push_back(
        {{"if", has_kind({{"not", reference("kind")}})}, {"then", operator_with(own_keys_of(info(OpKind::custom)))}});
    Json common = properties_of(keys::any_operator);
    common["op"]["examples"] = all;
    definitions_["kind"] = choice_of(all);
    definitions_["op"] = {{"type", "object"}, {"properties", std::move(common)}, {"allOf", std::move(rules)}};
  }

  Json definitions_ = scalar_definitions();
};

}  // namespace

std::string scenario_schema(const Section& plan) { return SchemaWriter().write(plan).dump(1) + "\n"; }

}  // namespace streamsim
