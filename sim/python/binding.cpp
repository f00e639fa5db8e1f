// The module streamsim._core. It calls a command with its words, so that Python has every command, flag, JSON
// document and page that the program has. The typed results are in the package beside this file.
#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <atomic>

#include "api/estimators.h"
#include "cli/cli.h"
#include "study/study.h"

namespace streamsim {
namespace {

namespace nb = nanobind;

using OpCounts = std::map<std::string, double>;
using WorkTuple = std::tuple<std::int64_t, std::int64_t, std::int64_t, OpCounts, OpCounts>;
using PythonEstimator = std::tuple<std::string, std::string, nb::callable>;  // its kind and its name come first

struct Stop {
  std::atomic<bool> is_set = false;
};

nb::list to_python(const std::vector<api::Tensor>& tensors) {
  nb::list list;
  for (const api::Tensor& tensor : tensors) list.append(nb::make_tuple(tensor.shape, tensor.dtype));
  return list;
}

// A handle, as the library copies its estimators on threads that do not hold the GIL.
api::Answer ask(nb::handle estimator, const api::Operator& op) {
  const nb::gil_scoped_acquire gil;
  const api::Work& work = op.work;
  const nb::object answer =
      estimator(op.name, op.kind, to_python(op.inputs), to_python(op.outputs),
                WorkTuple(work.read_bytes, work.write_bytes, work.update_bytes, work.mma_ops, work.vector_ops),
                op.device, op.ranks, op.sizes, op.passes);
  if (answer.is_none()) return api::Decline{};
  if (!nb::isinstance<nb::tuple>(answer)) return nb::cast<double>(answer);
  const auto [read, write, update, mma_ops, vector_ops] = nb::cast<WorkTuple>(answer);
  return api::Work{read, write, update, mma_ops, vector_ops};
}

std::shared_ptr<const Registry> registry_of(const Words& new_kinds, const std::vector<PythonEstimator>& estimators,
                                            const Stop& stop) try {
  const auto registry = std::make_shared<Registry>();
  for (const std::string& kind : new_kinds) registry->define(kind, {});
  for (const auto& [kind, name, function] : estimators)
    registry->stack(kind, stacked_estimator(name, std::bind_front(ask, nb::handle(function))));
  registry->checkpoint = [&stop] {
    if (stop.is_set) throw Cancelled();
  };
  return registry;
} catch (const std::invalid_argument& error) {
  throw InputError(error.what());
}

// Gives what the command prints on standard output, and its notes and warnings.
std::pair<std::string, Words> call(const Words& words, const std::optional<std::string>& input, const Words& new_kinds,
                                   const std::vector<PythonEstimator>& estimators, const nb::callable& progress,
                                   const Stop& stop) {
  const Monitor monitor{[&](std::size_t done, std::size_t total) {
                          const nb::gil_scoped_acquire gil;
                          progress(done, total);
                        },
                        [&] { return stop.is_set.load(); }};
  Arguments arguments = parse_arguments(words);
  arguments.caller = {input, registry_of(new_kinds, estimators, stop), &monitor};
  const nb::gil_scoped_release released;
  Answer answer = answer_to(arguments);
  Words notes;
  notes.reserve(answer.notes.size());
  for (const Diagnostic& note : answer.notes) notes.push_back(printable(note.cause));
  return {std::move(answer.output), std::move(notes)};
}

void raise_scenario_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const DiagnosticError& error) {
    const Diagnostic& found = error.diagnostic();
    const nb::object type = nb::module_::import_("streamsim.errors").attr("ScenarioError");
    PyErr_SetObject(type.ptr(), type(full_text(found), found.location.file, found.location.line, found.key).ptr());
  }
}

}  // namespace
}  // namespace streamsim

NB_MODULE(_core, module) {
  using namespace streamsim;
  namespace nb = nanobind;
  // A run that was interrupted may still hold its Stop when the interpreter ends.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(raise_scenario_error);
  nb::class_<Stop>(module, "Stop").def(nb::init<>()).def("set", [](Stop& stop) { stop.is_set = true; });
  module.def("call", call, nb::arg("words"), nb::arg("input").none(), nb::arg("new_kinds"), nb::arg("estimators"),
             nb::arg("progress"), nb::arg("stop"));
  module.attr("version") = api::version();
}
