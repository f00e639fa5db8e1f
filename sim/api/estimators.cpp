#include "api/estimators.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "core/overloaded.h"
#include "cost/work.h"

namespace streamsim {
namespace {

using OpsByFormat = std::map<std::string, double>;

OpsByFormat exported(const ByDType<double>& ops) {
  OpsByFormat named;
  for (const DType dtype : all_dtypes)
    if (ops[dtype] != 0) named.emplace(name_of(dtype), ops[dtype]);
  return named;
}

std::vector<api::Tensor> exported(const std::vector<TensorId>& tensors, const Graph& block) {
  std::vector<api::Tensor> types;
  types.reserve(tensors.size());
  for (const TensorId id : tensors) types.push_back({block.type(id).shape, std::string(name_of(block.type(id).dtype))});
  return types;
}

using NamedSizes = std::map<std::string, std::int64_t>;

NamedSizes named_sizes(const Matmul& sizes) {
  return {{"batch", sizes.batch}, {"m", sizes.m}, {"n", sizes.n}, {"k", sizes.k}};
}

NamedSizes with_sequences(NamedSizes named, const std::vector<Sequences>& sequences) {
  for (const Sequences& each : sequences) {
    named["batch"] += each.count;
    named["q_len"] = std::max(named["q_len"], each.q_len);
    named["kv_len"] = std::max(named["kv_len"], each.kv_len);
  }
  return named;
}

NamedSizes named_sizes(const Attention& sizes) {
  return with_sequences({{"heads", sizes.heads},
                         {"kv_heads", sizes.kv_heads},
                         {"head_dim", sizes.head_dim},
                         {"causal", sizes.causal ? 1 : 0},
                         {"window", sizes.window}},
                        sizes.sequences);
}

NamedSizes named_sizes(const LatentAttention& sizes) {
  return with_sequences({{"heads", sizes.heads},
                         {"kv_rank", sizes.kv_rank},
                         {"nope_dim", sizes.nope_dim},
                         {"rope_dim", sizes.rope_dim},
                         {"v_dim", sizes.v_dim}},
                        sizes.sequences);
}

NamedSizes named_sizes(const Experts& sizes) {
  return {{"tokens", sizes.tokens},
          {"hidden", sizes.hidden},
          {"intermediate", sizes.intermediate},
          {"experts", sizes.experts},
          {"top_k", sizes.top_k},
          {"moe_tp", sizes.moe_tp},
          {"ep", sizes.ep}};
}

NamedSizes named_sizes(const Transfer& sizes) { return {{"bytes", sizes.bytes.count}}; }

NamedSizes named_sizes(const FusedMatmul& sizes) {
  NamedSizes named = named_sizes(sizes.matmul);
  named.merge(named_sizes(sizes.transfer));
  return named;
}

NamedSizes named_sizes(const Work& /*work*/) { return {}; }
NamedSizes named_sizes(std::monostate /*unknown*/) { return {}; }

api::Operator exported(const Query& query, const Graph& block) {
  const Work& work = query.work;
  return {
      .name = query.op.name,
      .kind = std::string(query.op.kind_name()),
      .inputs = exported(query.op.inputs, block),
      .outputs = exported(query.op.outputs, block),
      .work = {work.read.count, work.write.count, work.update.count, exported(work.mma_ops), exported(work.vector_ops)},
      .device = query.device.name,
      .ranks = query.group.ranks,
      .sizes = std::visit([](const auto& sizes) { return named_sizes(sizes); }, query.op.sizes),
      .passes = query.op.passes};
}

template <class Number>
Number amount(Number value, std::string_view what) {
  if (!std::isfinite(value) || value < 0)
    throw ScenarioError("", fmt::format("its estimator gives {} {}, but that must be 0 or more", value, what));
  return value;
}

ByDType<double> imported(const OpsByFormat& named) {
  ByDType<double> ops;
  for (const auto& [format, count] : named) {
    const auto* found = std::ranges::find(dtype_names, format);
    if (found == dtype_names.end())
      throw ScenarioError("", fmt::format("its estimator gives the unknown format '{}'{}", format,
                                          suggestion(format, {dtype_names.begin(), dtype_names.end()})));
    ops[static_cast<DType>(found - dtype_names.begin())] = amount(count, "operations");
  }
  return ops;
}

Work imported(const api::Work& work) {
  const auto bytes = [](std::int64_t count) { return Bytes{amount(count, "bytes")}; };
  return {bytes(work.read_bytes), bytes(work.write_bytes), bytes(work.update_bytes), imported(work.mma_ops),
          imported(work.vector_ops)};
}

// Another time does not change what a kernel occupies. Without this, it would overlap anything for free.
Demand demand_of(const Query& query) {
  const bool is_kernel = query.op.about().family != Family::view && query.op.kind != OpKind::recv;
  return is_kernel && work_of(query.op, query.group.ranks) ? calibrated_estimate(query).demand : Demand{};
}

Estimate given_time(double time, const Query& query) {
  return {amount(time, "seconds"), Bound::given, demand_of(query)};
}

Estimator imported(const api::Estimator& given) {
  Estimator estimator{.name = given.name, .scale = given.scale};
  if (given.work)
    estimator.work = [ask = given.work](const Query& query, const Graph& block) -> std::optional<Work> {
      const std::optional<api::Work> work = ask(exported(query, block));
      if (!work) return {};
      return imported(*work);
    };
  if (given.seconds)
    estimator.estimate = [ask = given.seconds](const Query& query, const Graph& block) -> std::optional<Estimate> {
      const std::optional<double> time = ask(exported(query, block));
      if (!time) return {};
      return given_time(*time, query);
    };
  return estimator;
}

// A changed copy, since runs and other copies may share the original.
template <class State>
std::shared_ptr<const State> changed(const std::shared_ptr<const State>& state,
                                     const std::function<void(Registry&)>& change) {
  auto copy = std::make_shared<State>(state ? *state : State{});
  try {
    change(copy->registry);
  } catch (const std::invalid_argument& error) {
    throw api::Error(error.what());
  }
  return copy;
}

}  // namespace

StackedEstimator stacked_estimator(std::string name, std::function<api::Answer(const api::Operator&)> ask) {
  using Reply = StackedEstimator::Answer;
  return {std::move(name), [ask = std::move(ask)](const Query& query, const Graph& block) {
            return std::visit(Overloaded{[](api::Decline) -> Reply { return {}; },
                                         [&](double time) -> Reply { return given_time(time, query); },
                                         [](const api::Work& work) -> Reply { return imported(work); }},
                              ask(exported(query, block)));
          }};
}

void api::Estimators::stack(const std::string& kind, const std::function<Answer(const Operator&)>& estimator,
                            const std::string& name) {
  if (!estimator) throw Error(fmt::format("the estimator to stack on '{}' is empty", kind));
  state_ = changed(state_, [&](Registry& registry) { registry.stack(kind, stacked_estimator(name, estimator)); });
}

void api::Estimators::add(const std::string& kind, const Estimator& estimator) {
  state_ = changed(state_, [&](Registry& registry) {
    registry.add(kind, imported(estimator), {estimator.device, estimator.replace});
  });
}

void api::Estimators::define(const std::string& new_kind, const Estimator& estimator) {
  if (!estimator.device.empty())
    throw Error(fmt::format("define '{}' for all devices, then add an estimator for '{}'", new_kind, estimator.device));
  state_ = changed(state_, [&](Registry& registry) { registry.define(new_kind, imported(estimator)); });
}

}  // namespace streamsim
