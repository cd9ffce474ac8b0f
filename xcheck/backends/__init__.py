"""Frameworks: what each promises, where it is installed, and the processes that it runs in."""
