"""Finds what parses but cannot be what was meant. It needs the whole knowledge base to tell."""
