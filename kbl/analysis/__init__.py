"""Checks on a set of rules, and its rewrites into the plain form that the engine runs."""
