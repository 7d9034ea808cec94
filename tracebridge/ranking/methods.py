"""The names of the ranking methods, for code that must not load them."""

DEFAULT = "default"
METHODS = (DEFAULT, "vsm", "vsm-tr", "lsi", "lsi-tr", "lda", "lda-tr", "weg", "weg-tr", "clg", "clg-tr")


def gives_probability(method: str) -> bool:
    """Whether the method's scores are probabilities. The others' are similarities."""
    return method == DEFAULT
