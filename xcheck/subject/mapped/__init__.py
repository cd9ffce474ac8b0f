"""Another subject under vmap. The reference is the loop over the mapped axis."""
