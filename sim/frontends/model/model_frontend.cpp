#include "frontends/model/model_frontend.h"

#include <fmt/core.h>

#include "core/error.h"
#include "frontends/common/read_setup.h"
#include "frontends/model/software_timing.h"
#include "frontends/model/spec/read_model_step.h"
#include "frontends/model/summary/model_summary.h"
#include "frontends/model/training/shortened_step.h"
#include "frontends/model/training/training.h"
#include "frontends/model/training/training_variants.h"
#include "frontends/model/transformer.h"
#include "schedule/search/jobs.h"

namespace streamsim {
namespace {

std::optional<Workload> model_workload(const ModelStep& step, const Cluster& cluster, const HostModel& host,
                                       const Rewrites& rewrites, const MicroBatches& micro_batches) {
  if (step.workload.phase == Phase::train) {
    if (rewrites.split_batch > 1 || rewrites.fused_norms || rewrites.across_layers ||
        (rewrites.paired_passes && !can_pair(step)))
      return {};
    return training_workload(step, cluster, host, rewrites, micro_batches);
  }
  if (rewrites.need_training() || (rewrites.split_batch > 1 && !can_split(step, rewrites.split_batch))) return {};
  if (rewrites.across_layers && (rewrites.split_batch == 1 || step.workload.scope != Scope::layer)) return {};
  return transformer_workload(step, cluster, host, rewrites.split_batch, rewrites.across_layers);
}

std::vector<Variant> layer_variants(const ScheduleSpec& schedule, const std::vector<Rewrite>& allowed,
                                    std::int64_t trials) {
  std::vector<Variant> variants = inference_variants(schedule, allowed, trials);
  for (Variant& variant : std::span(variants).subspan(1))
    variant.rewrites.across_layers = variant.rewrites.split_batch > 1;
  return variants;
}

}  // namespace

std::shared_ptr<const Frontend> ModelFrontend::read(const Fields& scenario, Setup& setup) {
  SetupReader reader(scenario, setup);
  ModelStep step = read_model_step(scenario, reader.devices());
  if (step.serving)
    reader.finish(step.serving->devices(), 1);  // replicas need no interconnect between them
  else
    reader.finish(step.parallel.devices());
  return std::make_shared<ModelFrontend>(std::move(step));
}

Result ModelFrontend::simulate(const Setup& setup, const RunOptions& options) const {
  return simulate_step(setup, step_, options);
}

std::optional<Job> ModelFrontend::job(const Setup& setup, const RunOptions& /*options*/) const {
  return written_job(setup, model_space(setup, step_));
}

Result simulate_step(const Setup& setup, const ModelStep& step, const RunOptions& options) {
  const bool shortens = options.fold && !options.whole_timeline;
  Result result = search_result(
      setup, model_space(setup, step, shortens ? first_to_build(step, setup.schedule) : MicroBatches{}), options);
  const auto summary = std::make_shared<ModelSummary>(setup, step, result, options);
  if (summary->throughput && summary->throughput->mfu > 1)
    result.warnings.insert(result.warnings.begin(),
                           fmt::format("MFU is {:.1f}%, so the step is faster than the devices' peak allows. Check the "
                                       "times, scales and speeds that the scenario gives in timing.operators, software "
                                       "and cluster.",
                                       100 * summary->throughput->mfu));
  if (step.workload.phase == Phase::train && setup.timing.operators.contains("moe"))
    result.warnings.emplace_back("timing.operators.moe has no effect: in training, the experts' products are matmuls.");
  result.summary = summary;
  return result;
}

SearchSpace model_space(const Setup& setup, const ModelStep& step, const MicroBatches& micro_batches) {
  if (step.serving)
    throw ScenarioError("workload.phase", "this command is for one step; use the phase prefill, decode or train");
  const WorkloadSpec& work = step.workload;
  const std::int64_t tokens = checked_product(ceil_div(work.batch, step.parallel.dp), work.tokens) + work.decodes.count;
  const auto timing = std::make_shared<const TimingModel>(setup.cluster.device, setup.timing,
                                                          software_timing(step.software, work.phase, tokens));
  SearchSpace space{.timing = timing,
                    .order = SearchSpace::Order::layered,
                    .fusion = step.software.fusion,
                    .allowed = allowed_by(setup.schedule, usual_rewrites(step)),
                    .build = [&, timing, micro_batches](const Rewrites& rewrites) {
                      return model_workload(step, setup.cluster, timing->host(), rewrites, micro_batches);
                    }};
  if (step.workload.phase == Phase::train) {
    space.order = SearchSpace::Order::fixed;
    space.variants = std::bind_front(training_variants, std::cref(step));
    space.longer = [&, micro_batches](int period) {
      return model_space(setup, step, next_to_build(step, micro_batches, period));
    };
  } else if (step.workload.scope == Scope::layer) {
    space.variants = layer_variants;
  }
  return space;
}

}  // namespace streamsim
