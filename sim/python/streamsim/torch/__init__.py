"""PyTorch modules in, and stream assignments out. docs/pytorch.md is its manual."""
from .capturing import capture
from .recorder import CaptureError
from .scheduling import schedule

__all__ = ["CaptureError", "capture", "schedule"]
