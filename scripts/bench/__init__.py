"""The benchmarks that `bench.sh` runs. Each part is a module whose `run` yields rows of the table."""
