"""Rules as SQL views over the user's own tables."""
