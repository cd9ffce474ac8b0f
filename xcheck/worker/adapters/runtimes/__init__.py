"""Each runs a model: `load(model, device)` gives a function from a dict of arrays to a list of arrays."""
