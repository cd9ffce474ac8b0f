"""A user's kernel with any signature: its operands, drawing and shrinking its cases, and how close a result must be."""
