"""Benchmarks. Each module times one thing and prints its figures; docs/reference/performance.md explains them."""
