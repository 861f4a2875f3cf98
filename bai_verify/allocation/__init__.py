"""Optimal sampling weights, each with a certificate."""

from bai_verify.allocation.solve import Allocation, Alternative, allocate

__all__ = ["Allocation", "Alternative", "allocate"]
