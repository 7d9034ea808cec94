"""The public projects that test links are measured on, each a folder of this name among the checkouts."""

from pathlib import Path

from tracebridge.testlinks.sources import read_directory

PAPER = ("commons-lang", "commons-math", "jfreechart", "mondrian")
OTHERS = ("commons-io", "flask", "requests", "express", "zod", "cobra")
# The folder for each repository of TCTracer's links, which are of a later Commons Lang than the paper's.
LABELLED = {
    "apache/commons-io": "commons-io",
    "apache/commons-lang": "commons-lang-425d808",
    "jfree/jfreechart": "jfreechart",
}


def checkout(folder: Path, name: str) -> dict[str, bytes]:
    return read_directory(folder / name).files


def print_row(*cells: object) -> None:
    """A row of a Markdown table."""
    texts = (
        "-" if cell is None else f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells
    )
    print("|", " | ".join(texts), "|", flush=True)
