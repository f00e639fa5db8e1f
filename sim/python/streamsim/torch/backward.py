"""Where a backward pass starts, and which tensors it gives a gradient."""
from typing import Any

import torch
from torch.autograd.graph import get_gradient_edge
from torch.utils import _pytree as pytree

from .trace import CaptureError

Edge = tuple[Any, int]  # a node of autograd, and which of its results


def _edge_of(tensor: torch.Tensor) -> Edge:
    return tensor.grad_fn or get_gradient_edge(tensor).node, tensor.output_nr


def _reached_from(roots: list[torch.Tensor]) -> set[Edge]:
    reached, waiting = set(), [_edge_of(root) for root in roots]
    while waiting:
        edge = waiting.pop()
        if edge[0] is not None and edge not in reached:
            reached.add(edge)
            waiting += edge[0].next_functions
    return reached


def roots_of(result: Any) -> list[torch.Tensor]:
    """The scalars, and the results that they do not come from: hidden states beside a router's loss, but not logits."""
    results = [leaf for leaf in pytree.tree_leaves(result) if isinstance(leaf, torch.Tensor) and leaf.requires_grad]
    if not results:
        raise CaptureError("backward=True needs a result that depends on a weight or an input with requires_grad")
    reached = _reached_from([each for each in results if each.dim() == 0])
    return [each for each in results if each.dim() == 0 or _edge_of(each) not in reached]


def leaves_under(roots: list[torch.Tensor]) -> list[torch.Tensor]:
    return [node.variable for node, _ in _reached_from(roots) if hasattr(node, "variable")]
