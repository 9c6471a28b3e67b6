"""Learners that find rules for one column of a table: `id3`, `c45` and `rules`."""
