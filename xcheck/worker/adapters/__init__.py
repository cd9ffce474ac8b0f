"""One self-contained file for each framework. Reproducers quote from them, so they import nothing of ours."""
