"""The fault run: the same work with and without failures must leave GitHub in the same state."""
