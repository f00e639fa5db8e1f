#include "frontends/model/training/backward.h"

#include <algorithm>
#include <map>

namespace streamsim {
namespace {

// Five products where the forward kernel has two, since it scores the keys again.
constexpr double attention_passes = 2.5;

TensorType gradient_type(const TensorType& type) { return TensorType::dense(type.shape, widened(type.dtype)); }

// A gradient is a list of tensors, so that views need no operator: that of a split tensor is those of its pieces.
class Differentiator {
 public:
  Differentiator(const Graph& forward, WeightGradients placing, DType gradients)
      : forward_(forward),
        placing_(placing),
        gradients_(gradients),
        producer_(forward.tensors.size()),
        contributions_(forward.tensors.size()) {
    for (const Operator& op : forward.operators)
      for (const TensorId output : op.outputs) producer_[output] = &op;
  }

  Backward run(std::size_t carried) && {
    for (const TensorId output : forward_.outputs)
      contribute(output, {graph().declare("gradient", gradient_type(forward_.type(output)), Storage::input)});
    for (std::size_t index = forward_.operators.size(); index-- > 0;) {
      const Operator& op = forward_.operators[index];
      Tensors gradient;
      for (const TensorId output : op.outputs) std::ranges::copy(gradient_of(output, op), std::back_inserter(gradient));
      if (!gradient.empty() || op.kind == OpKind::cross_entropy) differentiate(op, gradient);
    }
    for (TensorId input = 0; input < carried; ++input)
      graph().outputs.push_back(gradient_of(input, *any_kernel()).front());
    add_weight_gradients();
    return std::move(result_);
  }

 private:
  struct Pending {
    Operator op;
    Sizes sizes;
  };

  Graph& graph() { return result_.graph; }

  const Operator* any_kernel() const {
    return &*std::ranges::find(forward_.operators, LaunchOrder::holds, &Operator::launch_order);
  }

  static Operator like(const Operator& op, std::string_view suffix, Tensors inputs) {
    return {.name = op.name + std::string(suffix),
            .kind = op.kind,
            .inputs = std::move(inputs),
            .placement = op.placement,
            .channel = op.channel,
            .launch_order = op.launch_order,
            .passes = op.passes,
            .kernels = op.kernels,
            .tags = op.tags};
  }

  // A kernel that the forward pass has no counterpart of.
  Operator helper(std::string name, OpKind kind, Tensors inputs, Tags tags) const {
    return {.name = std::move(name),
            .kind = kind,
            .inputs = std::move(inputs),
            .placement = any_kernel()->placement,
            .launch_order = LaunchOrder::holds,
            .tags = tags};
  }

  Tensors emit(Operator op, Sizes sizes, std::vector<TensorType> outputs) {
    if (placing_ == WeightGradients::beside && op.launch_order == LaunchOrder::holds) add_weight_gradients();
    if (outputs.empty()) outputs.emplace_back();
    return graph().add(std::move(op), {.sizes = std::move(sizes), .outputs = std::move(outputs)});
  }

  void add_weight_gradients() {
    Graph& into = placing_ == WeightGradients::apart ? result_.weights : graph();
    for (Pending& each : std::exchange(pending_, {})) {
      for (TensorId& input :
           std::span(each.op.inputs).first(placing_ == WeightGradients::apart ? each.op.inputs.size() : 0))
        input = result_.handed.emplace_back(into.declare("handed", graph().type(input), Storage::input), input).first;
      into.add(std::move(each.op), {.sizes = std::move(each.sizes), .outputs = {TensorType{}}});
    }
  }

  bool is_weight(TensorId tensor) const { return forward_.buffer_of(tensor).storage == Storage::weight; }
  bool has_gradient(TensorId tensor) const { return !is_weight(tensor) && forward_.type(tensor).dtype != DType::int32; }
  void contribute(TensorId tensor, Tensors gradient) { contributions_[tensor].push_back(std::move(gradient)); }

  Bytes bytes_of_all(const Tensors& tensors) {
    Bytes bytes;
    for (const TensorId tensor : tensors) bytes += graph().type(tensor).bytes();
    return bytes;
  }

  // A tensor that several operators read gets the sum of their gradients.
  Tensors gradient_of(TensorId tensor, const Operator& producer) {
    const std::vector<Tensors>& parts = contributions_[tensor];
    if (parts.size() < 2) return parts.empty() ? Tensors{} : parts.front();
    Operator sum = helper(producer.name + "_grad_sum" + std::to_string(tensor), OpKind::add, {}, producer.tags);
    for (const Tensors& part : parts) std::ranges::copy(part, std::back_inserter(sum.inputs));
    const TensorType type = gradient_type(forward_.type(tensor));
    return emit(sum, Work{bytes_of_all(sum.inputs), type.bytes()}, {type});
  }

  // A tensor of the forward pass: kept from then, or made again.
  TensorId saved(TensorId tensor) {
    if (const auto known = saved_.find(tensor); known != saved_.end()) return known->second;
    const Operator* producer = producer_[tensor];
    if (producer && producer->kind == OpKind::reshape) return saved(producer->inputs[0]);
    if (!producer || (!producer->recomputed && producer->about().family != Family::view))
      return saved_[tensor] =
                 result_.saved.emplace_back(graph().declare("saved", forward_.type(tensor), Storage::input), tensor)
                     .first;
    Operator again = like(*producer, "_again", with_saved({}, producer->inputs));
    again.launch_order = std::max(again.launch_order, LaunchOrder::waits);
    // The projection after attention keeps its input, whatever is recomputed.
    if (const Family family = producer->about().family;
        family == Family::attention || family == Family::latent_attention) {
      const TensorId output = producer->outputs.front();
      again.inputs.push_back(
          result_.saved.emplace_back(graph().declare("saved", forward_.type(output), Storage::input), output).first);
    }
    std::vector<TensorType> types;
    for (const TensorId output : producer->outputs) types.push_back(forward_.type(output));
    const Tensors outputs = emit(again, producer->sizes, types);
    for (std::size_t i = 0; i < outputs.size(); ++i) saved_[producer->outputs[i]] = outputs[i];
    return saved_[tensor];
  }

  Tensors with_saved(Tensors tensors, const Tensors& wanted) {
    for (const TensorId tensor : wanted)
      if (!is_weight(tensor)) tensors.push_back(saved(tensor));
    return tensors;
  }

  // One kernel that gives the gradients of all the inputs.
  void emit_for_inputs(const Operator& op, Operator kernel, Sizes sizes) {
    Tensors inputs;
    std::ranges::copy_if(op.inputs, std::back_inserter(inputs), [&](TensorId input) { return has_gradient(input); });
    std::vector<TensorType> types;
    for (const TensorId input : inputs) types.push_back(gradient_type(forward_.type(input)));
    if (auto* work = std::get_if<Work>(&sizes); work != nullptr && op.about().family == Family::streaming) {
      work->read = bytes_of_all(kernel.inputs);
      if (op.kind != OpKind::embedding) work->write = {};  // which adds to as many rows of its table's gradient
      for (const TensorType& type : types) work->write += type.bytes();
    }
    const Tensors gradients = emit(std::move(kernel), std::move(sizes), types);
    for (std::size_t i = 0; i < inputs.size(); ++i) contribute(inputs[i], {gradients[i]});
  }

  // It is written both ways round, for the two products that read it.
  Tensors quantised(const Operator& product, const Tensors& gradient) {
    const auto* sizes = std::get_if<Matmul>(&product.sizes);
    if (!sizes || !is_narrow(sizes->dtype) || is_narrow(graph().type(gradient[0]).dtype)) return gradient;
    Operator cast = helper(product.name + "_grad_quantise", OpKind::cast, gradient, product.tags);
    cast.kernels = product.kernels;
    const TensorType narrow = TensorType::dense({bytes_of_all(gradient).count / 2}, sizes->dtype);
    return emit(cast, Work{bytes_of_all(gradient), narrow.bytes().times(2)}, {narrow});
  }

  void differentiate_product(const Operator& op, const Tensors& wide_gradient) {
    const bool has_weight = is_weight(op.inputs[1]);
    const Tensors gradient = quantised(op, wide_gradient);
    const Matmul& sizes = std::get<Matmul>(op.sizes);
    Matmul for_first = sizes;
    std::swap(for_first.n, for_first.k);
    Matmul for_second = sizes;
    std::swap(for_second.m, for_second.k);
    if (has_weight) for_second.adds_to = gradients_;
    Operator second = like(op, has_weight ? "_wgrad" : "_grad2", with_saved(gradient, {op.inputs[0]}));
    contribute(op.inputs[0], emit(like(op, "_grad", with_saved(gradient, {op.inputs[1]})), for_first,
                                  {gradient_type(forward_.type(op.inputs[0]))}));
    if (has_weight)
      pending_.push_back({std::move(second), for_second});
    else
      contribute(op.inputs[1], emit(std::move(second), for_second, {gradient_type(forward_.type(op.inputs[1]))}));
  }

  void differentiate_collective(const Operator& op, Tensors gradient) {
    const TensorType& input = forward_.type(op.inputs[0]);
    if (op.kind == OpKind::reduce_scatter && producer_[op.inputs[0]])
      gradient = quantised(*producer_[op.inputs[0]], gradient);
    const DType dtype = graph().type(gradient[0]).dtype;
    Transfer transfer = std::get<Transfer>(op.sizes);
    transfer.bytes = transfer.bytes.scaled(static_cast<double>(bits_of(dtype)) / bits_of(input.dtype));
    Operator reverse = like(op, "_grad", gradient);
    if (op.kind != OpKind::all_to_all)
      reverse.kind = op.kind == OpKind::all_gather ? OpKind::reduce_scatter : OpKind::all_gather;
    const Tensors returned = emit(reverse, transfer, {TensorType::dense(input.shape, dtype)});
    for (const TensorId each : op.inputs) contribute(each, returned);  // a dispatch has the router's choices too
  }

  void differentiate_view(const Operator& op, const Tensors& gradient) {
    const TensorType type = gradient_type(forward_.type(op.inputs[0]));
    const Transfer own_rows{gradient_type(forward_.type(op.outputs[0])).bytes()};
    const Operator sum{.name = op.name + "_grad",
                       .kind = OpKind::all_reduce,
                       .inputs = gradient,
                       .placement = op.gradient_group.value_or(0),
                       .tags = op.tags};
    contribute(op.inputs[0], op.gradient_group ? emit(sum, own_rows, {type}) : gradient);
  }

  // The keys go round the ring again, with their gradients.
  void differentiate_hop(const Operator& receive, const Tensors& gradient) {
    const Operator& send = *producer_[receive.inputs[0]];
    const TensorType type = gradient_type(forward_.type(receive.outputs[0]));
    const Tensors sent =
        emit(like(send, "_grad", gradient), Transfer{std::get<Transfer>(send.sizes).bytes + type.bytes()}, {});
    contribute(send.inputs[0], emit(like(receive, "_grad", sent), Work{}, {type}));
  }

  // A norm across ranks waits for an all-reduce of its sums, and so does its gradient. Norms that shared one still do.
  Tensors sums_across_ranks(const Operator& op, const Tensors& gradient) {
    Tensors sums;
    for (const TensorId awaited : op.after) {
      const Operator* reduce = producer_[awaited];
      if (!reduce || reduce->kind != OpKind::all_reduce) continue;
      if (!sums_.contains(awaited))
        sums_[awaited] = emit(like(*reduce, "_grad", gradient), reduce->sizes, {forward_.type(awaited)}).front();
      sums.push_back(sums_[awaited]);
    }
    return sums;
  }

  static Tensors what_a_streaming_kernel_keeps(const Operator& op) {
    switch (op.kind) {
      case OpKind::rope:
      case OpKind::copy:
      case OpKind::concat:
      case OpKind::embedding: return {};
      case OpKind::softmax:
      case OpKind::dropout: return {op.outputs.back()};  // the probabilities, or the mask
      default: return op.inputs;
    }
  }

  void differentiate(const Operator& op, const Tensors& gradient) {
    const Family family = op.about().family;
    if (op.kind == OpKind::add || op.kind == OpKind::cast || op.kind == OpKind::all_reduce) {
      for (const TensorId input : op.inputs) contribute(input, gradient);
    } else if (family == Family::view) {
      differentiate_view(op, gradient);
    } else if (family == Family::matmul) {
      differentiate_product(op, gradient);
    } else if (family == Family::collective) {
      differentiate_collective(op, gradient);
    } else if (family == Family::recv) {
      differentiate_hop(op, gradient);
    } else if (family == Family::streaming) {
      Operator kernel = like(op, "_grad", with_saved(gradient, what_a_streaming_kernel_keeps(op)));
      kernel.after = sums_across_ranks(op, gradient);
      emit_for_inputs(op, std::move(kernel), op.sizes);
    } else if (op.kind == OpKind::cross_entropy) {
      emit_for_inputs(op, like(op, "_grad", with_saved({}, op.outputs)), op.sizes);
    } else {
      Operator kernel = like(op, "_grad", with_saved(with_saved(gradient, op.inputs), {op.outputs.back()}));
      kernel.passes *= family == Family::custom ? 2 : attention_passes;
      emit_for_inputs(op, std::move(kernel), op.sizes);
    }
  }

  const Graph& forward_;
  WeightGradients placing_;
  DType gradients_;
  std::vector<const Operator*> producer_;
  std::vector<std::vector<Tensors>> contributions_;
  std::map<TensorId, TensorId> saved_;
  std::map<TensorId, TensorId> sums_;  // by those of the forward pass
  std::vector<Pending> pending_;
  Backward result_;
};

}  // namespace

Backward differentiate(const Graph& forward, std::size_t carried, WeightGradients placing, DType gradients) {
  return Differentiator(forward, placing, gradients).run(carried);
}

}  // namespace streamsim
