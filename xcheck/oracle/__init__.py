"""The set of right answers for a case, values and derivatives."""
