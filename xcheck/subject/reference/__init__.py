"""A user's reference function as a subject."""
