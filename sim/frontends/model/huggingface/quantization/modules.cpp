#include "frontends/model/huggingface/quantization/modules.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include <fnmatch.h>
#include <regex.h>

namespace streamsim {
namespace {

// A linear layer, by its names inside its layer. Routed experts have one for each product, which must then agree.
struct NamedModule {
  Module module;
  Words names;
  Words aliases;  // of other exporters, and of fused products; tried where a pattern matches no name
};

std::vector<NamedModule> modules_of(const Layer& layer, const ModuleNames& parents) {
  std::vector<NamedModule> modules;
  const auto add = [&](Module module, const std::string& parent, std::string_view names, std::string_view aliases) {
    if (!layer.has(module)) return;
    NamedModule& named = modules.emplace_back(NamedModule{module});
    // DeepSeek's own files have shorter names for the two halves of a layer.
    std::string terse = parent == "self_attn" ? "attn" : parent;
    if (terse.starts_with("mlp")) terse.replace(0, 3, "ffn");
    if (parent.starts_with("experts")) terse = "moe." + parent;
    for (const std::string& name : split(names, ' ')) named.names.push_back(parent + "." + name);
    for (const std::string& name : split(std::string(names) + " " + std::string(aliases), ' '))
      if (!name.empty()) named.aliases.insert(named.aliases.end(), {parent + "." + name, terse + "." + name});
    if (module == Module::experts) named.aliases.push_back(parent);
  };
  const std::string fused_down = "fused_qkv_a_proj_with_mqa fused_qkv_a_proj";
  const bool is_compressed = layer.mixer == Mixer::compressed;
  const auto or_fused = [&](const std::string& name) { return parents.qkv.empty() ? name : parents.qkv; };
  add(Module::q, parents.attention, layer.has(Module::q_down) ? "q_b_proj" : or_fused("q_proj"), "qkv_proj wq_b");
  add(Module::k, parents.attention, or_fused("k_proj"), "qkv_proj");
  add(Module::v, parents.attention, or_fused("v_proj"), "qkv_proj");
  add(Module::o, parents.attention, is_compressed ? "o_b_proj" : parents.out, "wo_b");
  add(Module::q_down, parents.attention, "q_a_proj", fused_down + " wq_a");
  add(Module::kv_down, parents.attention, is_compressed ? "kv_proj" : "kv_a_proj_with_mqa",
      fused_down + " kv_a_proj wkv");
  add(Module::kv_up, parents.attention, "kv_b_proj", "");
  add(Module::o_down, parents.attention, "o_a_proj", "wo_a");
  add(Module::indexer, parents.attention, "indexer.wq_b", "compressor.indexer.q_b_proj");
  add(Module::scan_in, parents.scan, layer.mixer == Mixer::mamba ? "in_proj" : "in_proj_qkv in_proj_qkvz", "in_proj_z");
  add(Module::scan_out, parents.scan, "out_proj", "");
  const std::string gates = "gate_proj gate_up_proj w1";
  const std::string ups = "up_proj gate_up_proj w3";
  add(Module::gate, parents.mlp, parents.gate, gates);
  add(Module::up, parents.mlp, parents.up, ups);
  add(Module::down, parents.mlp, parents.down, "down_proj w2");
  add(Module::shared_gate, parents.shared, parents.gate, gates);
  add(Module::shared_up, parents.shared, parents.up, ups);
  add(Module::shared_down, parents.shared, parents.down, "down_proj w2");
  add(Module::expert_latent, parents.mlp, "fc1_latent_proj fc2_latent_proj", "");
  if (layer.gated_mlp)
    add(Module::experts, parents.experts, "0." + parents.gate, gates + " 0.w1 0.gate_proj 0.gate_up_proj");
  add(Module::experts, parents.experts, "0." + parents.up, ups + " 0.w3 0.up_proj 0.gate_up_proj");
  add(Module::experts, parents.experts, "0." + parents.down, "down_proj w2 0.w2 0.down_proj");
  return modules;
}

bool mentions(std::string_view text, std::string_view parts) {
  return std::ranges::any_of(split(parts, ' '), [&](const std::string& part) { return text.find(part) != text.npos; });
}

constexpr std::string_view other_models = "vis audio mtp nextn multi_modal modality mm_proj merger";

// Wide in any case, too small to matter, or not part of the language model.
bool is_always_wide(std::string pattern) {
  pattern.erase(pattern.find_last_not_of("*$.") + 1);
  return pattern.ends_with("gate") || mentions(pattern, other_models) ||
         mentions(canonical(pattern),
                  "head embed router norm bias conv1d in_proj_a in_proj_b index a_log eh_proj compressor "
                  "hc_ sink per_layer output_layer");
}

// The number after `marker`, where a whole part of the dotted name is one.
struct Numbered {
  std::size_t start;
  std::size_t end;
  std::int64_t number;
};

std::optional<Numbered> number_after(std::string_view marker, const std::string& name) {
  const std::size_t found = ("." + name).find(marker);
  if (found == std::string::npos) return {};
  const std::size_t start = found + marker.size() - 1;
  const std::size_t end = std::min(name.find_first_not_of("0123456789", start), name.size());
  if (end == start || end - start > 9 || (end < name.size() && name[end] != '.' && name[end] != '*')) return {};
  return Numbered{start, end, std::stoll(name.substr(start, end - start))};
}

// Python's dialect, as far as POSIX has it. Counted repeats are left out, as a few nested ones take all memory.
class Expression {
 public:
  explicit Expression(const Node& pattern) {
    constexpr std::size_t longest = 4096;
    std::string text = pattern.text.substr(3);
    for (const auto& [theirs, ours] :
         {std::pair<std::string_view, std::string_view>{"\\d", "[0-9]"}, {"(?:", "("}, {"*?", "*"}})
      for (std::size_t at = 0; (at = text.find(theirs, at)) != text.npos; at += ours.size())
        text.replace(at, theirs.size(), ours);
    // The compiler copies a group that a "+" follows, so each one that is nested doubles its work.
    constexpr int most_repeated_groups = 8;
    int repeated_groups = 0;
    for (std::size_t at = 0; (at = text.find(")+", at)) != text.npos; ++at) ++repeated_groups;
    is_valid_ = text.size() <= longest && repeated_groups <= most_repeated_groups &&
                !mentions(text, R"((? { ++ \1 \2 \3 \4 \5 \6 \7 \8 \9)") &&
                regcomp(&compiled_, ("^(" + text + ")").c_str(), REG_EXTENDED | REG_NOSUB) == 0;
  }
  Expression(const Expression&) = delete;
  Expression(Expression&&) = delete;
  Expression& operator=(const Expression&) = delete;
  Expression& operator=(Expression&&) = delete;
  ~Expression() {
    if (is_valid_) regfree(&compiled_);
  }

  bool is_valid() const { return is_valid_; }
  bool matches(const std::string& name) const { return regexec(&compiled_, name.c_str(), 0, nullptr, 0) == 0; }

 private:
  regex_t compiled_{};
  bool is_valid_ = false;
};

class Placer {
 public:
  Placer(const Scheme& scheme, const ModelSpec& model, const ModuleNames& names) : model_(model), head_(scheme.wide) {
    for (const Layer& kind : model.kinds) modules_.push_back(modules_of(kind, names));
    for (const int kind : model.layers) {
      std::vector<Format>& formats = formats_.emplace_back();
      for (const NamedModule& each : modules_[kind])
        formats.push_back(each.module == Module::experts ? scheme.experts : scheme.linear);
    }
  }

  // Returns whether the pattern is understood.
  bool place(const ModulePattern& rule) {
    std::string text = as_text(rule.pattern);
    if (text.starts_with("re:")) return place_expression(rule);
    if (text.ends_with(".weight")) text.resize(text.rfind('.'));
    if (text.ends_with('.')) text.pop_back();
    if (text.starts_with('.')) text.erase(0, 1);
    const std::optional<Numbered> layer = number_after(".layers.", text);
    if (layer && (layer->number >= std::ssize(formats_) || mentions(text.substr(0, layer->start), other_models)))
      return true;
    if (const std::optional<Numbered> expert = number_after(".experts.", text)) {
      named_experts_[{layer ? layer->number : -1, rule.format}].insert(expert->number);
      text.replace(expert->start, expert->end - expert->start, "0");
    }
    // A pattern takes all that lies inside what it names.
    const bool is_in_one_layer = layer && (layer->end == text.size() || text[layer->end] == '.');
    if (is_in_one_layer) text.erase(0, layer->start);
    const Matches matches = [&](const std::string& name) {
      if (text.find('*') == std::string::npos) return ("." + name + ".").find("." + text + ".") != std::string::npos;
      return fnmatch(text.c_str(), name.c_str(), 0) == 0 || fnmatch((text + ".*").c_str(), name.c_str(), 0) == 0;
    };
    if (!is_in_one_layer) return place_anywhere(rule, matches);
    return place_in(layer->number, layer->number + 1, {""}, rule, matches) || is_always_wide(text);
  }

  ModuleFormats finish(const Node& culprit) const {
    for (const auto& [key, named] : named_experts_)
      if (std::ssize(named) < model_.layer(std::max<std::int64_t>(0, key.first)).experts.count)
        give_up(culprit, "mix of formats among the experts of one layer");
    ModuleFormats found{.head = head_};
    for (std::size_t layer = 0; layer < formats_.size(); ++layer) {
      std::map<Module, Format>& formats = found.layers.emplace_back();
      for (std::size_t index = 0; const NamedModule& each : modules_[model_.layers[layer]]) {
        const Format& format = formats_[layer][index++];
        if (formats.try_emplace(each.module, format).first->second != format)
          give_up(culprit, "mix of formats among the products of an expert");
      }
    }
    return found;
  }

 private:
  using Matches = std::function<bool(const std::string&)>;

  bool place_expression(const ModulePattern& rule) {
    const Expression expression(rule.pattern);
    if (!expression.is_valid()) {
      // A lookahead may pick all that is not what it names.
      if (!mentions(rule.pattern.text, "(? |") && is_always_wide(rule.pattern.text)) return true;
      give_up(rule.pattern, "regular expression " + quote(rule.pattern.text));
    }
    const std::string last = fmt::format("{}", model_.expert_count() - 1);
    const bool is_placed = place_anywhere(rule, [&](std::string name) {
      const bool is_named = expression.matches(name);
      if (const auto expert = number_after(".experts.", name);
          expert && expression.matches(name.replace(expert->start, 1, last)) != is_named)
        give_up(rule.pattern, "mix of formats among the experts of one layer");
      return is_named;
    });
    return is_placed || expression.matches(fmt::format("model.layers.{}.eh_proj", formats_.size()));  // a draft head
  }

  bool place_anywhere(const ModulePattern& rule, const Matches& matches) {
    // Only a pattern that names the head makes it narrow.
    if ((mentions(rule.pattern.text, "lm_head") || !is_narrow(rule.format.weights)) &&
        (matches("lm_head") || matches("language_model.lm_head")))
      head_ = rule.format;
    const Words roots{"model.layers.",
                      "model.language_model.layers.",
                      "language_model.model.layers.",
                      "backbone.layers.",
                      "transformer.h.",
                      "layers."};
    return place_in(0, std::ssize(formats_), roots, rule, matches) || is_always_wide(rule.pattern.text);
  }

  bool place_in(std::int64_t first, std::int64_t end, const Words& roots, const ModulePattern& rule,
                const Matches& matches) {
    constexpr std::int64_t most_matches = 20'000'000;
    for (const Words NamedModule::* const which : {&NamedModule::names, &NamedModule::aliases}) {
      for (const std::string& root : roots) {
        bool has_matched = false;
        for (std::int64_t layer = first; layer < end; ++layer) {
          const std::string prefix = fmt::format("{}{}.", root, layer);
          for (std::size_t index = 0; const NamedModule& each : modules_[model_.layers[layer]]) {
            if ((tried_ += std::ssize(each.*which)) > most_matches)
              give_up(rule.pattern, "lists of modules, which are too long");
            const bool is_named =
                std::ranges::any_of(each.*which, [&](const std::string& name) { return matches(prefix + name); });
            if (is_named) formats_[layer][index] = rule.format;
            has_matched |= is_named;
            ++index;
          }
        }
        if (has_matched) return true;
      }
    }
    return false;
  }

  const ModelSpec& model_;
  std::vector<std::vector<NamedModule>> modules_;  // by kind
  std::vector<std::vector<Format>> formats_;       // by layer, and then as its kind's modules
  Format head_;
  // By layer, with -1 for all, and by the format that they are given.
  std::map<std::pair<std::int64_t, Format>, std::set<std::int64_t>> named_experts_;
  std::int64_t tried_ = 0;
};

}  // namespace

ModuleFormats formats_by_module(const Scheme& scheme, const ModelSpec& model, const ModuleNames& names) {
  Placer placer(scheme, model, names);
  Words unplaced;
  for (const ModulePattern& rule : scheme.patterns)
    if (!placer.place(rule)) unplaced.push_back(rule.pattern.text);
  ModuleFormats formats = placer.finish(scheme.patterns.empty() ? Node{} : scheme.patterns.front().pattern);
  formats.unplaced = std::move(unplaced);
  return formats;
}

}  // namespace streamsim
