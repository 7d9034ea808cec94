"""Corpora, replay, metrics and training."""
