#include "simgrid_run.h"

#include <algorithm>
#include <functional>
#include <simgrid/s4u.hpp>

namespace streamsim::benchmarks {
namespace {

namespace s4u = simgrid::s4u;

constexpr int host_count = 1024;
constexpr std::uint32_t no_node = -1;

// SimGrid's second stands for a microsecond, so that its tolerances lie far below a picosecond.
constexpr double unit = microseconds(1).count;

// SimGrid allows one engine in a process, so runs follow one another on its clock.
class Platform {
 public:
  static Platform& the_one() {
    static Platform platform;
    return platform;
  }

  // A task lives until the next one ends, since SimGrid still uses it after the call that announces its end.
  const s4u::ExecPtr& make(std::size_t task, int host, Time duration) {
    s4u::ExecPtr& exec = unfinished_[task] = s4u::Exec::init()->set_flops_amount(duration.real() / unit);
    exec->set_data(&exec);
    exec->set_host(hosts_.at(host));
    return exec;
  }

  const s4u::ExecPtr& if_unfinished(std::size_t task) const { return unfinished_[task]; }

  Time run(std::size_t tasks, const std::function<void()>& begin, std::function<void(std::size_t task)> on_end) {
    unfinished_.assign(tasks, nullptr);
    on_end_ = std::move(on_end);
    const double start = s4u::Engine::get_clock();
    begin();
    engine_.run();
    last_ended_ = nullptr;
    return {checked_round((s4u::Engine::get_clock() - start) * unit)};
  }

 private:
  Platform() : engine_("benchmark") {
    s4u::NetZone* zone = s4u::create_empty_zone("cluster");
    for (int host = 0; host < host_count; ++host) hosts_.push_back(zone->create_host(std::to_string(host), 1)->seal());
    zone->seal();
    s4u::Activity::on_completion_cb([this](const s4u::Activity& ended) {
      auto* exec = ended.get_data<s4u::ExecPtr>();
      last_ended_ = std::exchange(*exec, nullptr);
      on_end_(exec - unfinished_.data());
    });
  }

  s4u::Engine engine_;
  std::vector<s4u::Host*> hosts_;
  std::vector<s4u::ExecPtr> unfinished_;
  s4u::ExecPtr last_ended_;
  std::function<void(std::size_t)> on_end_;
};

}  // namespace

SimGridRun::SimGridRun(const Job& job, const Program& program) {
  const int streams = static_cast<int>(program.streams.size());
  std::vector<std::uint32_t> node_of(job.folding->instances(), no_node);
  std::vector<std::uint32_t> last_on(job.folding->ranks().size() * streams, no_node);
  const auto link = [&](std::uint32_t from, std::uint32_t to) {
    if (from == no_node || std::ranges::count(nodes_[to].before, from) > 0) return;
    nodes_[to].before.push_back(from);
    nodes_[from].after.push_back(to);
  };
  for (const Step& step : program.parts.at(0).steps) {
    if (step.kind != Step::run) continue;
    const auto node_on = [&](TaskId task, int rank) -> std::uint32_t& {
      return node_of[job.folding->instance(task, job.participant_index(task, rank))];
    };
    for (const Participant& participant : job.participants(step.target)) {
      const int host = participant.rank * streams + static_cast<int>(step.stream);
      std::uint32_t& node = node_on(step.target, participant.root);
      if (node == no_node) {
        node = nodes_.size();
        nodes_.push_back({host, job.solo_duration(step.target, participant)});
      }
      node_on(step.target, participant.rank) = node;
      link(std::exchange(last_on[host], node), node);
      for (const TaskId before : job.graph->predecessors(step.target)) link(node_on(before, participant.rank), node);
    }
  }
}

Time SimGridRun::makespan_by_window(std::size_t window) const {
  Platform& platform = Platform::the_one();
  std::size_t next = 0;
  const auto feed = [&](std::size_t tasks) {
    for (const std::size_t end = std::min(next + tasks, nodes_.size()); next < end; ++next) {
      const s4u::ExecPtr& exec = platform.make(next, nodes_[next].host, nodes_[next].duration);
      for (const std::uint32_t before : nodes_[next].before)
        if (const s4u::ExecPtr& earlier = platform.if_unfinished(before)) earlier->add_successor(exec);
      if (exec->dependencies_solved()) exec->start();
    }
  };
  return platform.run(nodes_.size(), [&] { feed(window); }, [&](std::size_t /*ended*/) { feed(1); });
}

Time SimGridRun::makespan_when_ready() const {
  Platform& platform = Platform::the_one();
  std::vector<std::size_t> inputs_ended(nodes_.size());
  const auto start_if_ready = [&](std::size_t task) {
    const Node& node = nodes_[task];
    if (inputs_ended[task]++ == node.before.size()) platform.make(task, node.host, node.duration)->start();
  };
  const auto begin = [&] {
    for (std::size_t task = 0; task < nodes_.size(); ++task) start_if_ready(task);
  };
  return platform.run(nodes_.size(), begin,
                      [&](std::size_t ended) { std::ranges::for_each(nodes_[ended].after, start_if_ready); });
}

}  // namespace streamsim::benchmarks
