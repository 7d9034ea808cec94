"""The options of the ranking methods, which `rank` and `evaluate` share."""

from collections.abc import Callable

import click

_OPTIONS = (
    click.option(
        "--vectors", help='Word vectors: a model\'s name or folder, fastText or word2vec files, or "none".'
    ),
    click.option(
        "--vocabulary", type=click.IntRange(min=1), help="Keep only this many of the most frequent vectors."
    ),
    click.option(
        "--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True, help="For lsi and lda."
    ),
    click.option(
        "--distance",
        type=click.Choice(["cosine", "hellinger"], case_sensitive=False),
        default="cosine",
        show_default=True,
        help="Between topic vectors.",
    ),
    click.option("--topics", type=click.IntRange(1, 2000), help="The number of topics for lsi and lda."),
)


def method_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
