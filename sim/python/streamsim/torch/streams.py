"""The calls that a scheduled module makes. On the CPU, PyTorch's streams and events do nothing."""
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch.fx.node import has_side_effect

from .recorder import tensors_in

MAIN = "compute0"  # stands for the caller's stream


@cache
def _side_stream(backend: Any, device: torch.device, name: str) -> Any:
    """Always the same one, as the allocator keeps its free memory by stream."""
    return backend.Stream(device.index) if device.index is not None else backend.Stream()


def _backend_of(device: torch.device) -> Any:
    return torch.get_device_module(device)


def _record_stream(tensor: torch.Tensor, stream: Any) -> None:
    if not tensor.is_cpu:
        tensor.record_stream(stream)


class Streams:
    """Those of one call of the module."""

    def __init__(self, device: torch.device, names: list[str]) -> None:
        self.device = device
        self.backend = _backend_of(device)
        self.named = {name: _side_stream(self.backend, device, name) for name in names}
        self.named[MAIN] = self.backend.current_stream(device)


@has_side_effect
def fork(names: list[str], *tensors: Any) -> Streams:
    """Each side stream starts after what the caller has launched, on the device that the tensors are on."""
    devices = (tensor.device for tensor in tensors_in(tensors) if tensor.device.type not in ("cpu", "meta"))
    streams = Streams(next(devices, torch.device("cpu")), names)
    if torch.is_autocast_enabled(streams.device.type) and torch.is_autocast_cache_enabled():
        raise RuntimeError("autocast's cache would share a weight's cast between streams with no event; call a "
                           "scheduled module under torch.autocast(..., cache_enabled=False)")
    for name in names:
        streams.named[name].wait_stream(streams.named[MAIN])
    return streams


@has_side_effect
def run(streams: Streams, name: str, op: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    with streams.backend.stream(streams.named[name]):
        return op(*args, **kwargs)


@has_side_effect
def record(streams: Streams, name: str) -> Any:
    return streams.named[name].record_event()


@has_side_effect
def wait(streams: Streams, name: str, event: Any) -> None:
    streams.named[name].wait_event(event)


@has_side_effect
def keep_alive(streams: Streams, name: str, value: Any) -> None:
    """Memory that is freed goes back to the stream that allocated it, which must not reuse it while this one reads."""
    for tensor in tensors_in(value):
        if tensor.device == streams.device:
            _record_stream(tensor, streams.named[name])
