"""What the ops mean: formulas, shapes, cases, and the vocabulary that describes them."""
