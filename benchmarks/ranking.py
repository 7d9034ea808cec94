"""The speed and memory of the default ranker, beside gensim and scikit-learn. Times are CPU times.

python -m benchmarks.ranking [PART...]
"""

import os
import random
import resource
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache, partial
from itertools import cycle, islice
from pathlib import Path

import click
import numpy as np
from scipy import sparse

from benchmarks.timing import cpu_seconds
from tracebridge.evaluation.corpus import Corpus, read_corpus
from tracebridge.ranking.ranker import Ranker
from tracebridge.ranking.registry import estimated_bytes, make_ranker
from tracebridge.records import Change, Issue
from tracebridge.settings import load_settings
from tracebridge.text.analyzer import Analyzer
from tracebridge.text.loading import load_analyzer

LIVE = Path(__file__).parents[2] / "shared" / "corpora" / "live"
NOW = datetime(2030, 1, 1, tzinfo=UTC)
# gensim keeps 100 neighbours of each word; here each of a pair may choose the other.
NEIGHBOURS = 50

TFIDF_PROCESS = """
import json, sys
from sklearn.feature_extraction.text import TfidfVectorizer
def texts(name):
    rows = map(json.loads, open(f"{sys.argv[1]}/{name}.jsonl", encoding="utf-8"))
    return [" ".join([r["title"], r["body"], *(c["body"] for c in r.get("comments", [])),
                      *(f["path"] + " " + f["text"] for f in r.get("files", []))]) for r in rows]
issues, changes = texts("issues"), texts("changes")
matrix = TfidfVectorizer(sublinear_tf=True).fit_transform(issues + changes)
matrix[len(issues):] @ matrix[:len(issues)].T
"""


@cache
def everything() -> Corpus:
    """All the live projects as one, shuffled."""
    corpora = [read_corpus(path) for path in sorted(LIVE.iterdir())]
    issues, changes = [i for c in corpora for i in c.issues], [k for c in corpora for k in c.changes]
    random.Random(0).shuffle(issues)
    random.Random(0).shuffle(changes)
    return Corpus(issues, changes)


@cache
def analyzer() -> Analyzer:
    return load_analyzer(load_settings())


def repository(issues: int, open_issues: int, changes: int) -> Ranker:
    """Real text, newest first, an hour apart. One change in five is linked."""
    ranker = make_ranker("default", analyzer())
    for age, issue in enumerate(islice(cycle(everything().issues), issues)):
        opened = NOW - timedelta(hours=age + 1)
        closed = None if age < open_issues else opened + timedelta(minutes=30)
        ranker.put_issue(replace(issue, number=issues - age, created_at=opened, closed_at=closed))
    for age, change in enumerate(islice(cycle(everything().changes), changes)):
        links = (issues - age,) if age % 5 == 0 else ()
        ranker.put_change(replace(change, id=str(age), created_at=NOW - timedelta(hours=age), issues=links))
    ranker.rank(new_changes(1)[0], NOW)
    return ranker


def new_changes(count: int, skip: int = 0) -> list[Change]:
    latest = everything().changes[::-1][skip : skip + count]
    return [replace(change, id="new", created_at=NOW, issues=()) for change in latest]


def text_of(record: Issue | Change) -> str:
    files = record.files if isinstance(record, Change) else ()
    return "\n".join([record.title, record.body, *(f"{file.path}\n{file.text}" for file in files)])


def mean_cpu(work: Callable[[Change], object], changes: Iterable[Change]) -> float:
    return statistics.mean(cpu_seconds(partial(work, change)) for change in changes)


def soft_cosine(issues: list[Issue]) -> Callable[[Change], object]:
    from gensim import corpora, models, similarities

    words, vectors = analyzer().words, analyzer().vectors
    if vectors is None:
        raise click.ClickException("The comparison with gensim needs word vectors.")
    texts = [words(text_of(issue)) for issue in issues]
    dictionary = corpora.Dictionary(texts)
    tfidf = models.TfidfModel(dictionary=dictionary)
    rows = vectors.lookup([dictionary[term] for term in range(len(dictionary))])
    # gensim's own search for neighbours takes minutes, and is not what is timed.
    blocks = []
    for start in range(0, len(rows), 1000):
        likeness = rows[start : start + 1000] @ rows.T
        cut = np.partition(likeness, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS, None].clip(1e-3)
        blocks.append(sparse.csr_matrix(np.where(likeness >= cut, likeness**2, 0)))
    near = sparse.vstack(blocks)
    matrix = similarities.SparseTermSimilarityMatrix(
        near.maximum(near.T).maximum(sparse.eye(len(rows), dtype="f"))
    )
    index = similarities.SoftCosineSimilarity([tfidf[dictionary.doc2bow(text)] for text in texts], matrix)
    return lambda change: index[tfidf[dictionary.doc2bow(words(text_of(change)))]]


def one_change() -> None:
    ranker = repository(2000, 2000, 2000)
    ours = mean_cpu(lambda change: ranker.rank(change, NOW, explain=False), new_changes(40, 1))
    explained = mean_cpu(lambda change: ranker.rank(change, NOW), new_changes(40, 41))
    with np.errstate(divide="ignore", invalid="ignore"):  # gensim, on an issue without words
        theirs = mean_cpu(soft_cosine(everything().issues[:2000]), new_changes(10, 1))
    for what, own in (("one change, 2,000 open issues", ours), ("the same with reasons", explained)):
        click.echo(
            f"{what}: {own * 1e3:.1f} ms, {theirs / own:.1f}x faster than gensim's {theirs * 1e3:.0f} ms"
        )


def whole_corpus() -> None:
    for path in sorted(LIVE.iterdir()):
        commands = (
            ["-m", "bot", "rank", str(path), "--output", os.devnull],
            ["-c", TFIDF_PROCESS, str(path)],
        )
        ours, theirs = (
            cpu_seconds(partial(subprocess.run, [sys.executable, *c], check=True)) for c in commands
        )
        click.echo(f"rank {path.name}: {ours:.1f} s, {ours / theirs:.1f}x the time of a TF-IDF process")


def closed_history() -> None:
    rankers, times = (repository(2000, 200, 4000), repository(18_200, 200, 40_000)), [0.0, 0.0]
    for step, change in enumerate(new_changes(100, 1)):
        # Taking turns at going first, since the second finds the words memoised.
        for which in (step % 2, 1 - step % 2):
            times[which] += cpu_seconds(
                partial(event, rankers[which], replace(change, id=f"new-{step}"), step)
            )
    click.echo(f"an event with ten times the closed history: {times[1] / times[0]:.2f}x the time")


def event(ranker: Ranker, change: Change, step: int) -> None:
    at = NOW + timedelta(minutes=step)
    ranker.rank(replace(change, created_at=at), at)
    ranker.put_change(replace(change, created_at=at))


def one_issue() -> None:
    """Putting an issue in only stores it, so the work that it adds to the next answer is counted too."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    texts = [text_of(issue) for issue in islice(cycle(everything().issues), 20_000)]
    refit = cpu_seconds(lambda: TfidfVectorizer(sublinear_tf=True).fit_transform(texts))
    for open_issues in (2000, 20_000):
        ranker, added = repository(20_000, open_issues, 2000), []
        answer = partial(ranker.rank, new_changes(1)[0], NOW, explain=False)
        # Edits from the oldest open issue to the newest, and a new issue.
        numbers = np.linspace(20_001 - open_issues, 20_001, 21, dtype=int).tolist()
        for number, issue in zip(numbers, reversed(everything().issues), strict=False):
            put = cpu_seconds(partial(ranker.put_issue, replace(issue, number=number, closed_at=None)))
            added.append(put + cpu_seconds(answer) - cpu_seconds(answer))
        own = statistics.median(added)
        click.echo(
            f"one issue of 20,000, {open_issues:,} open: {own * 1e3:.1f} ms, 1/{refit / own:.0f} of a refit"
        )


def memory() -> None:
    """The peak of this whole process, which also holds the corpora; so run it first or alone."""
    ranker = repository(20_000, 20_000, 20_000)
    answer = mean_cpu(lambda change: ranker.rank(change, NOW), new_changes(5, 1))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    click.echo(
        f"20,000 issues, all open: peak {peak:.0f} MB, estimated for the cache "
        f"{estimated_bytes(ranker) / 2**20:.0f} MB, {answer * 1e3:.0f} ms an answer"
    )


PARTS = {part.__name__: part for part in (memory, one_change, closed_history, one_issue, whole_corpus)}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts: tuple[str, ...]) -> None:
    for name in parts or PARTS:
        PARTS[name]()


if __name__ == "__main__":
    main()
