"""Learns relational and recursive rules from a knowledge base and labelled atoms.

`examples` and `background` read the knowledge base. `kinds` and `language` work out which conditions make sense.
`search` chooses the joins of a rule, `beam` its tests over a `table` of bindings, and `selection` the set of rules.
`recursion` runs the same search for the base case of each recursive step. `writing` turns the result into rules.
"""
