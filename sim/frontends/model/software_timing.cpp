#include "frontends/model/software_timing.h"

namespace streamsim {

SoftwareTiming software_timing(const ModelStep& step) {
  const Software& software = step.software;
  return {.collective_speed = software.collective_speed,
          .attention_speed = software.attention_speed,
          .pointwise_passes = software.pointwise_passes,
          .host = {.per_step = software.host_time,
                   .per_sequence = software.sequence_time,
                   .per_eager_layer = software.launch_time,
                   .per_request = software.request_time},
          .trains = step.workload.phase == Phase::train,
          .narrow_activations = is_narrow(step.precision.activations)};
}

}  // namespace streamsim
