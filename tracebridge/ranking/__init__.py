"""Scoring a change against the issues that were open at its time."""
