"""Reads a request: where its passages are, and what it wants done."""
