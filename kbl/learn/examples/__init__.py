"""Learning a concept from examples and counterexamples."""
