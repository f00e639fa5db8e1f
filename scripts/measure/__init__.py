"""The parts of measure_kernels.py."""
