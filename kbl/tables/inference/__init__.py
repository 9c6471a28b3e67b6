"""Decides what each column holds, for every format alike. It looks at each distinct cell once."""
