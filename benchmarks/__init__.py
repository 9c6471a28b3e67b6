"""kbl beside its peers. Run each module with `python -m benchmarks.NAME`; docs/performance.md has the method."""
