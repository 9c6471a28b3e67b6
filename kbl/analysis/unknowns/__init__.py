"""The rewrite that gives unknowns their meaning in two-valued rules. It begins in `three_valued.py`."""
