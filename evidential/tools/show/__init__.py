"""How results show themselves, and how they are written to files."""
