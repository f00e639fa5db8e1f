"""A performance simulator for transformer workloads. docs/python.md is its manual."""
from ._core import version as __version__
from .commands import calibrate, compare, pareto, plan, run, sweep, validate
from .errors import ScenarioError, ScenarioWarning
from .estimators import Estimator, Operator, Tensor, Work
from .results import Calibration, Comparison, Frontier, Plan, Point, Report, Result, Sweep, Validation
from .text import to_yaml

__all__ = [
    "Calibration", "Comparison", "Estimator", "Frontier", "Operator", "Plan", "Point", "Report", "Result",
    "ScenarioError", "ScenarioWarning", "Sweep", "Tensor", "Validation", "Work", "__version__", "calibrate", "compare",
    "pareto", "plan", "run", "sweep", "to_yaml", "validate",
]
