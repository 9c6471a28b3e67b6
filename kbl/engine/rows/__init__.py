"""The row executor: generated Python over sets of tuples, for small work and long thin recursions."""
