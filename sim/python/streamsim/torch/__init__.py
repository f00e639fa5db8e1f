"""PyTorch modules in, and stream assignments out. docs/pytorch.md is its manual."""
from .capturing import capture
from .scheduling import schedule
from .trace import CaptureError

__all__ = ["CaptureError", "capture", "schedule"]
