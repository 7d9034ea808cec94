"""Registering the App on GitHub from a browser."""
