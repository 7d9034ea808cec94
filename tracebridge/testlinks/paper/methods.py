"""Ranking by document vectors: doc2vec with the paper's settings, and its LSI baseline."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from gensim.corpora import Dictionary
from gensim.matutils import corpus2dense
from gensim.models import KeyedVectors, LsiModel, TfidfModel
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from numpy.typing import NDArray

from tracebridge.testlinks.links import Link, Links
from tracebridge.testlinks.paper.representations import api_documentation, documents
from tracebridge.testlinks.project import Project, Scope

# PV-DBOW. One thread, because several make the result depend on their timing.
DOC2VEC = {"dm": 0, "vector_size": 100, "window": 10, "epochs": 20, "min_count": 2, "workers": 1, "seed": 1}
# The paper does not give the number; this is gensim's.
LSI_TOPICS = 200

Vectors = NDArray[np.float32]
# A document's place among the scopes, and its words. API documentation adds a second one for the place.
Corpus = list[tuple[int, list[str]]]


@dataclass(frozen=True, slots=True)
class Tree:
    """One project of a corpus: its source, its tests, and the code that they may test."""

    sources: Mapping[str, bytes]
    project: Project
    tests: Sequence[Scope]
    code: Sequence[Scope]


def embed(
    trees: Sequence[Tree], method: str, representation: str, level: str, api_docs: bool, cache: Path | None
) -> dict[Scope, Vectors]:
    """A vector for each test and piece of code, from one model that is trained on all the trees."""
    scopes = [scope for tree in trees for scope in (*tree.code, *tree.tests)]
    places = {scope: place for place, scope in enumerate(scopes)}
    corpus: Corpus = []
    for tree in trees:
        for path, file in tree.project.files.items():
            written = list(documents(file, tree.sources[path], representation, level).items())
            if api_docs and file.role == "code":
                written += api_documentation(file, tree.sources[path], level).items()
            corpus += [(places[scope], words) for scope, words in written if scope in places]
    stored = cache / f"{method}-{_digest(corpus)}.npy" if cache else None
    if stored and stored.exists():
        vectors = np.load(stored)
    else:
        vectors = (_doc2vec if method == "doc2vec" else _lsi)(corpus, len(scopes))
        if stored:
            np.save(partial := stored.with_suffix(".part.npy"), vectors)
            partial.replace(stored)
    return dict(zip(scopes, vectors, strict=True))


def rank(tree: Tree, vectors: Mapping[Scope, Vectors], method: str, top: int) -> Links:
    """Only the tree's own production code is ranked, also after training on a joint corpus."""
    code = [scope for scope in tree.code if vectors[scope].any()]
    links: Links = {test: [] for test in tree.tests}
    if not code:
        return links
    index = KeyedVectors(len(vectors[code[0]]))
    index.add_vectors(list(range(len(code))), [vectors[scope] for scope in code])
    reasons = (f"near in {method} space",)
    for test in tree.tests:
        if vectors[test].any():
            scores = index.most_similar([vectors[test]], topn=None)
            if method == "doc2vec":
                # The multiplicative objective: with one positive document and no negative one, all
                # that is left of it is the cosine shifted into 0..1.
                scores = (1 + scores) / 2
            best = np.argsort(-scores, kind="stable")[:top]
            links[test] = [Link(code[place], float(scores[place]), reasons) for place in best]
    return links


def _doc2vec(corpus: Corpus, count: int) -> Vectors:
    tagged = [TaggedDocument(words, [place]) for place, words in corpus]
    model = Doc2Vec(**DOC2VEC)
    model.build_vocab(tagged)
    vectors = np.zeros((count, DOC2VEC["vector_size"]), np.float32)
    if len(model.wv):
        model.train(tagged, total_examples=len(tagged), epochs=model.epochs)
        vectors[: len(model.dv)] = model.dv.vectors
    return vectors


def _lsi(corpus: Corpus, count: int) -> Vectors:
    texts: list[list[str]] = [[] for _ in range(count)]
    for place, words in corpus:
        texts[place] += words
    dictionary = Dictionary(texts)
    weighted = list(TfidfModel(dictionary=dictionary)[[dictionary.doc2bow(text) for text in texts]])
    if not any(weighted):
        return np.zeros((count, 1), np.float32)
    model = LsiModel(weighted, num_topics=LSI_TOPICS, id2word=dictionary, random_seed=1)
    vectors: Vectors = corpus2dense(model[weighted], LSI_TOPICS, count).T
    return vectors


def _digest(corpus: Iterable[tuple[int, list[str]]]) -> str:
    digest = hashlib.sha256(repr((DOC2VEC, LSI_TOPICS)).encode())
    for place, words in corpus:
        digest.update(f"\n{place} {' '.join(words)}".encode())
    return digest.hexdigest()[:32]
