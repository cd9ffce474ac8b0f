"""Programs of several steps as a subject."""
