"""Follows the sizes that depend on unknown data, for which a trace has only the largest."""
from collections import Counter

from .operators import is_product
from .trace import CaptureError, Trace


def refuse_loops_over_experts(trace: Trace) -> None:
    """Where one module multiplies the rows of several selections, they share the rows, yet each would get them all."""
    origins: dict[int, int] = {}  # by storage, the place of the call whose bound is one of its sizes
    multiplied = set()
    for place, call in enumerate(trace.calls):
        if call.scope.backward:
            break
        sources = {origins[ref.storage] for ref in call.inputs if ref.storage in origins}
        if is_product(call):
            multiplied |= sources
        for source in [place] if call.is_bound and call.outputs else sources:
            rows = trace.calls[source].outputs[0].shape[0]
            origins |= {ref.storage: source for ref in call.outputs if ref not in call.written and rows in ref.shape}
    for scope, count in Counter(trace.calls[place].scope for place in sorted(multiplied)).items():
        if count > 1:
            raise CaptureError(
                f"{scope.module or 'the module'} multiplies the rows that {count} selections pick by unknown values, "
                "as a loop over experts does, and each would be priced with all the rows. Route by real tensors, give "
                "each expert a fixed share of the rows, or use a grouped product")
