"""Cleaning, tokens, language detection, translation and word vectors."""
