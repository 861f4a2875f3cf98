"""Statements as trees, and the exact reasoning that earns `proved` and `refuted`."""
