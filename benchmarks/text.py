"""The speed of reading text, each step beside the ready-made library that does the nearest thing."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import langdetect
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.timing import cpu_seconds
from tracebridge.evaluation.corpus import read_corpus
from tracebridge.settings import load_settings
from tracebridge.text.detection import detect
from tracebridge.text.loading import download_vectors, load_analyzer
from tracebridge.text.tokens import plain_words

CORPORA = Path(__file__).parents[2] / "shared" / "corpora" / "live"

FIRST_VECTOR = """
from tracebridge.text.vector_files import find_vectors
find_vectors({name!r}).lookup(["crash"])
"""
FIRST_VECTOR_BY_LIBRARIES = """
from huggingface_hub import try_to_load_from_cache as cached
from safetensors import safe_open
from tokenizers import Tokenizer
[row] = Tokenizer.from_file(cached({name!r}, "tokenizer.json")).compile().encode("crash").ids[1:2]
safe_open(cached({name!r}, "model.safetensors"), "np").get_slice("embeddings.word_embeddings.weight")[row]
"""


def show(what: str, ours: Callable[[], object], beside: str, theirs: Callable[[], object]) -> None:
    own, other = cpu_seconds(ours), cpu_seconds(theirs)
    print(f"{what:44} {own:6.2f} s  {own / other:6.2f}x the time of {beside}")


def process(script: str) -> Callable[[], object]:
    return lambda: subprocess.run([sys.executable, "-c", script], check=True)


def reading(name: str) -> list[str]:
    analyzer, corpus = load_analyzer(load_settings()), read_corpus(CORPORA / name)
    texts = [f"{record.title}\n{record.body}" for record in (*corpus.issues, *corpus.changes)]
    steps = {"terms": analyzer.terms, "glossary": analyzer.translate, "both again, warm": None}
    for step, read in steps.items():
        readers = [read] if read else [analyzer.terms, analyzer.translate]
        show(
            f"{name}: {step}",
            lambda readers=readers: [reader(text) for text in texts for reader in readers],
            "a TF-IDF fit",
            lambda: TfidfVectorizer().fit(texts),
        )
    return texts


def main() -> None:
    settings = load_settings()
    if download_vectors(settings):
        ours, theirs = (s.format(name=settings.vectors) for s in (FIRST_VECTOR, FIRST_VECTOR_BY_LIBRARIES))
        show("a process up to its first vector", process(ours), "tokenizers and safetensors", process(theirs))
    texts = [text for name in ("zh-paddle-models", "ja-kouchou-ai", "en-raku-doc") for text in reading(name)]
    # langdetect raises an error on a title without words.
    titles = [title for text in texts[::20] if plain_words(title := text.partition("\n")[0])]
    langdetect.detect("load the profiles")
    show(
        f"detection of {len(titles)} titles",
        lambda: list(map(detect, titles)),
        "langdetect",
        lambda: list(map(langdetect.detect, titles)),
    )


if __name__ == "__main__":
    main()
