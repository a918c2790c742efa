"""Benchmarks. Each module times one thing and prints its figures; docs/performance.md explains them."""
