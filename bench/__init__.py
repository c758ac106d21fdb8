"""Benchmarks and fitting. Each module runs as `python -m bench.NAME`."""
