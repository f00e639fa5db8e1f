#include "frontends/model/spec/precision.h"

namespace streamsim {

double Format::scale_bytes_for_a_weight(std::int64_t depth) const {
  constexpr std::int64_t microscaled = 32;  // such small groups have a scale of one byte
  if (!is_narrow(weights)) return 0;
  std::int64_t group = scale_group == per_channel ? depth : scale_group;
  if (group == usual_group) group = bits_of(weights) == 4 ? kernel_scale_group() : std::int64_t{128} * 128;
  const bool is_small = weights == DType::fp4 || (weights == DType::fp8 && scale_group > 0 && group <= microscaled);
  const double usual_bytes = weights == DType::int4 ? 2.5 : 4;
  return (scale_bytes > 0 ? scale_bytes : is_small ? 1 : usual_bytes) / static_cast<double>(group);
}

std::int64_t Format::kernel_scale_group() const {
  if (!is_narrow(weights) || scale_group == per_tensor || scale_group == per_channel) return 0;
  if (scale_group != usual_group || bits_of(weights) != 4) return scale_group;
  return weights == DType::fp4 ? 16 : 128;
}

std::int64_t Format::block_side() const {
  for (const std::int64_t side : {64, 128, 256})
    if (bits_of(weights) == 8 && scale_group == side * side) return side;
  return 0;
}

Format Precision::usual_for(Module module) const {
  const bool stays_wide = module == Module::head || (experts_only && module != Module::experts);
  return stays_wide ? wide() : Format{*this};
}

}  // namespace streamsim
