"""Benchmarks against the bare runtime. `benchmarks/run` runs them; docs/speed.md explains."""
