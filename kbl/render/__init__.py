"""Plain graphs and tables as text and pictures."""
