"""The column executor: NumPy over dictionary-coded values, for bulk work. Importing it imports NumPy."""
