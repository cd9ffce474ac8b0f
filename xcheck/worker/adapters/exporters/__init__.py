"""Each turns a function of one framework into a model: `export(function, operands) -> bytes`."""
