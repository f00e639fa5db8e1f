"""Records the ATen calls of code that runs on the meta device, as a GPU would launch them.

It sits below autograd and below tensor subclasses, so it sees the backward pass, and a DTensor's local work and
collectives. The code takes the branches that it takes in eager mode. Under a tracer many models take others:
transformers then builds a dense mask in place of causal attention, which doubles that work.
"""
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch._subclasses import FakeTensor, FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch.utils import _pytree as pytree
from torch.utils._python_dispatch import TorchDispatchMode, is_traceable_wrapper_subclass, transform_subclass

from .fused import FUSED, SHAPE_RULES
from .trace import Call, CaptureError, Leaf, Ref, Scope, Trace, refs_in

aten = torch.ops.aten
collectives = torch.ops._c10d_functional
META = torch.device("meta")
INDICES = (torch.int32, torch.int64)
LARGE = 2**16  # elements, from which work on the host is more than bookkeeping


def tensors_in(tree: Any) -> list[torch.Tensor]:
    """The plain ones, which for a DTensor is its shard."""
    found = []
    for leaf in pytree.tree_leaves(tree):
        if is_traceable_wrapper_subclass(leaf):
            found += tensors_in([getattr(leaf, name) for name in leaf.__tensor_flatten__()[0]])
        elif isinstance(leaf, torch.Tensor):
            found.append(leaf)
    return found


def _is_composite(op: Any) -> bool:
    """Some have a kernel of their own beside their decomposition."""
    has_kernel = partial(torch._C._dispatch_has_kernel_for_dispatch_key, op.name())
    return op.namespace != "prim" and has_kernel("CompositeImplicitAutograd") and not has_kernel("CPU")


def _is_under_autocast() -> bool:
    with torch.overrides.enable_reentrant_dispatch():  # as the caller had it; the dispatcher turns it off down here
        return torch.is_autocast_enabled("cpu") or torch.is_autocast_enabled("cuda")


def _largest_result(op: Any, args: Any, kwargs: Any) -> Any:
    """Where PyTorch knows no bound on a size, it is taken to be that of the largest input."""
    most = max(tensor.numel() for tensor in tensors_in((args, kwargs)))
    with FakeTensorMode(shape_env=ShapeEnv()) as mode:
        fake_args, fake_kwargs = pytree.tree_map_only(torch.Tensor, mode.from_tensor, (args, kwargs))
        result = op(*fake_args, **fake_kwargs)

    def bound(size: Any) -> int:
        return size if isinstance(size, int) else int(min(mode.shape_env.bound_sympy(size.node.expr).upper, most))

    def largest(fake: torch.Tensor) -> torch.Tensor:
        return torch.empty([bound(size) for size in fake.shape], dtype=fake.dtype, device=META)

    return pytree.tree_map_only(torch.Tensor, largest, result)


class Recorder(TorchDispatchMode):
    def __init__(self, scope: Callable[[], Scope] = Scope) -> None:
        super().__init__()
        self.trace = Trace()
        self._scope = scope
        self._stand_ins: dict[int, torch.UntypedStorage] = {}  # by the real storage
        self._is_hosts: dict[int, bool] = {}  # likewise, where the run has shown it
        self.parameters: dict[int, torch.Tensor] = {}  # all that a call has read, by their id

    def ref(self, tensor: torch.Tensor) -> Ref:
        storage = tensor.untyped_storage()
        self.trace.storages[storage._cdata] = storage
        return Ref(storage._cdata, tuple(tensor.shape), tensor.stride(), tensor.dtype, tensor.storage_offset())

    def on_meta(self, tensor: torch.Tensor) -> torch.Tensor:
        """A stand-in that shares its storage with those of the tensor's other views. Its values stay known."""
        if tensor.is_meta:
            return tensor
        if is_traceable_wrapper_subclass(tensor):
            return transform_subclass(tensor, lambda _, inner: self.on_meta(inner) if torch.is_tensor(inner) else inner)
        real = tensor.untyped_storage()
        storage = self._stand_ins.setdefault(real._cdata, torch.UntypedStorage(real.nbytes(), device=META))
        self.trace.values[storage._cdata] = real
        empty = torch.empty(0, dtype=tensor.dtype, device=META)
        return empty.set_(storage, tensor.storage_offset(), tensor.shape, tensor.stride())

    def leaf(self, name: str, tensor: torch.Tensor, is_weight: bool = False) -> torch.Tensor:
        stand_in = tensor if tensor.is_meta else self.on_meta(tensor.detach()).requires_grad_(tensor.requires_grad)
        for ref in map(self.ref, tensors_in(stand_in)):
            self.trace.leaves.setdefault(ref.storage, Leaf(name, ref, is_weight))
        return stand_in

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if FakeTensor in types or torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.FAKE):
            return op(*args, **kwargs)  # DTensor works out a global shape
        self._meet_parameters((args, kwargs))
        if any(kind is not torch.Tensor for kind in types):
            return NotImplemented  # the subclass calls again, with plain tensors
        tensors = tensors_in((args, kwargs))
        if kwargs.get("device") != META and not any(tensor.is_meta for tensor in tensors):
            if op.is_view and op is not aten.lift_fresh.default:
                return op(*args, **kwargs)
            if op is aten.lift_fresh.default or all(map(self._is_on_the_host, tensors)):
                return self._made_by_the_host(op, op(*args, **kwargs))
            if kwargs.get("device") == tensors[0].device:
                kwargs = kwargs | {"device": META}
        if op._schema.is_mutable and tensors and not tensors[0].is_meta:  # from now on only its stand-in is right
            self._is_hosts[tensors[0].untyped_storage()._cdata] = False
        if op in (collectives.wait_tensor.default, collectives._wrap_tensor_autograd.default):
            return aten.alias(args[0])
        if op not in SHAPE_RULES and _is_composite(op):  # only inference mode lets these come so far
            with self:
                return FUSED.get(op, op.decompose)(*args, **kwargs)
        args, kwargs = pytree.tree_map_only(torch.Tensor, self.on_meta, (args, kwargs))
        leaves_the_device = op is aten._to_copy.default and kwargs.get("device", META) != META
        if torch.Tag.data_dependent_output in op.tags or leaves_the_device:
            return self._on_the_host(op, args, kwargs)
        return self._record(op, args, kwargs)

    def _meet_parameters(self, tree: Any) -> None:
        """One that a function takes from its closure is a weight too."""
        for each in pytree.tree_leaves(tree):
            if isinstance(each, torch.nn.Parameter) and id(each) not in self.parameters:
                self.parameters[id(each)] = each
                for shard in map(self.on_meta, tensors_in(each)):
                    if shard.untyped_storage()._cdata not in self.trace.storages:
                        self.leaf("weight", shard, is_weight=True)

    def _is_on_the_host(self, real: torch.Tensor) -> bool:
        """One that was there before stands for a GPU's, but for scalars and indices, such as the ranks of a mesh."""
        is_bookkeeping = real.dim() == 0 and real.untyped_storage().nbytes() <= 8 or real.dtype in INDICES
        return self._is_hosts.get(real.untyped_storage()._cdata, is_bookkeeping)

    def _made_by_the_host(self, op: Any, result: Any) -> Any:
        for tensor in tensors_in(result):
            self._is_hosts[tensor.untyped_storage()._cdata] = True
            if tensor.numel() >= LARGE:
                self.trace.doubts[f"{op}: it makes a large tensor on the CPU, which is not priced. If a GPU does that, "
                                  "pass the tensors as arguments, and make new ones on their device."] = None
        return result

    def _with_values(self, tree: Any, is_wanted: Callable[[Any], bool] = lambda tensor: True) -> Any:
        """None where a value is unknown."""
        leaves, spec = pytree.tree_flatten(tree)
        for place, leaf in enumerate(leaves):
            if isinstance(leaf, torch.Tensor) and is_wanted(leaf):
                leaves[place] = self.trace.value_of(self.ref(leaf))
                if leaves[place] is None:
                    return None
        return pytree.tree_unflatten(leaves, spec)

    def _on_the_host(self, op: Any, args: Any, kwargs: Any) -> Any:
        real = self._with_values(args)
        if real is None:
            raise CaptureError(
                f"{self._scope().module or 'the module'} reads the value of a tensor ({op}) that depends on a tensor "
                "on the meta device. Give the inputs and the weights that it depends on as real tensors")
        return self._made_by_the_host(op, op(*real, **kwargs))

    def _data_dependent_result(self, op: Any, args: Any, kwargs: Any) -> tuple[Any, bool]:
        """Also says whether its shape is only a bound."""
        # Only the indices decide how much a mask picks.
        real = self._with_values((args, kwargs), lambda tensor: op is not aten.index.Tensor or tensor is not args[0])
        if real is None:
            return _largest_result(op, args, kwargs), True
        return pytree.tree_map_only(torch.Tensor, lambda each: each.to(META), op(*real[0], **real[1])), False

    def _record(self, op: Any, args: Any, kwargs: Any) -> Any:
        schema = op._schema.arguments
        by_name = dict(zip((each.name for each in schema), args)) | kwargs
        arguments = pytree.tree_map_only(torch.Tensor, self.ref, by_name)
        written = refs_in([arguments.get(each.name) for each in schema if each.alias_info and each.alias_info.is_write])
        is_bound = False
        if _depends_on_data(op, arguments):
            result, is_bound = self._data_dependent_result(op, args, kwargs)
        else:
            result = SHAPE_RULES.get(op, op)(*args, **kwargs)
        if op.namespace == "c10d" and op.overloadpacket.__name__.endswith("_"):  # whose schemas do not say so
            written = refs_in(arguments[schema[0].name])
        call = Call(op, arguments, pytree.tree_map_only(torch.Tensor, self.ref, result), written, self._scope(),
                    is_bound, _is_under_autocast())
        known = {ref.storage for ref in refs_in(arguments)}
        writes = any(ref in written or ref.storage not in known for ref in call.outputs)
        if torch.Tag.inplace_view in op.tags:
            self.trace.relaid += [ref.storage for ref in written]
        elif writes or op.namespace == "c10d" and call.inputs:
            self.trace.calls.append(call)
        return result


def _depends_on_data(op: Any, arguments: dict[str, Any]) -> bool:
    if op is aten.index.Tensor:
        return any(ref.dtype in (torch.bool, torch.uint8) for ref in refs_in(arguments["indices"]))
    return torch.Tag.dynamic_output_shape in op.tags and arguments.get("output_size") is None
