"""A block that streamsim does not know: captured under tensor parallelism, compared, swept and plotted."""
import matplotlib.pyplot as plt
import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module

import streamsim
from streamsim.torch import capture

WIDTH, TOKENS, RANKS = 8192, 8192, 8


class ParallelBlock(torch.nn.Module):  # type: ignore[misc]
    """Attention and a squared-ReLU MLP side by side, so that either's all-reduce can hide behind the other."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = torch.nn.RMSNorm(WIDTH)
        self.qkv, self.out = torch.nn.Linear(WIDTH, 3 * WIDTH, bias=False), torch.nn.Linear(WIDTH, WIDTH, bias=False)
        self.up = torch.nn.Linear(WIDTH, 4 * WIDTH, bias=False)
        self.down = torch.nn.Linear(4 * WIDTH, WIDTH, bias=False)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        h = self.norm(x)
        q, k, v = self.qkv(h).unflatten(-1, (-1, 3, 128)).permute(3, 0, 2, 1, 4)
        mixed = self.out(F.scaled_dot_product_attention(q, k, v, is_causal=True).transpose(1, 2).flatten(2))
        return x + mixed + self.down(F.relu(self.up(h)).square())


# One process stands for all the ranks, and nothing is allocated.
dist.init_process_group("fake", rank=0, world_size=RANKS)
mesh = dist.init_device_mesh("cpu", (RANKS,))
with torch.device("meta"):
    block, x = ParallelBlock().bfloat16(), torch.empty(1, TOKENS, WIDTH, dtype=torch.bfloat16)
parallelize_module(block, mesh, {"qkv": ColwiseParallel(), "out": RowwiseParallel(),
                                 "up": ColwiseParallel(), "down": RowwiseParallel()})
scenario = {"cluster": {"device": "h100-sxm"}, "graph": capture(block, (x,))}

found = streamsim.compare(scenario)
print(f"{found.single.makespan_s * 1e3:.2f} ms on one stream, and {found.speedup:.2f} times as fast on several")

devices = ["a100-sxm", "h100-sxm", "b200-sxm"]
axes = {"cluster.device": devices, "schedule.policy": ["serial", "search"]}
frame = streamsim.sweep(scenario | {"sweep": axes}).to_pandas()
table = frame.pivot(index="cluster.device", columns="schedule.policy", values="makespan_s").loc[devices] * 1e3
print(table.round(2))
table.plot.bar(ylabel="ms", rot=0)
plt.savefig("new_block.png")
