"""Searching one API for faults, explaining them, and running many such searches."""
