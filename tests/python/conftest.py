import pytest


@pytest.fixture
def eight_ranks():
    import torch.distributed as dist
    dist.init_process_group("fake", rank=0, world_size=8)
    yield
    dist.destroy_process_group()
