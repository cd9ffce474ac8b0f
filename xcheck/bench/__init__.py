"""Timing: workloads from real models, checked against the oracle and then timed on each backend."""
