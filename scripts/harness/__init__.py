"""What the checks and benchmarks share: a server, a client for it and a mock provider. Linux and Python 3.11."""
