"""Short programs around indexing ops: their steps, their text, their right answer, and drawing and shrinking them."""
