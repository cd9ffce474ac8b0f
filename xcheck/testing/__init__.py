"""xcheck inside other people's tests: `check`, and the pytest plugin."""
