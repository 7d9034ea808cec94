"""Where word vectors come from: a model's input table, or fastText and word2vec files."""

import json
import logging
import os
import re
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from tracebridge.errors import TracebridgeError
from tracebridge.optional import require_gensim
from tracebridge.text.derived import Table, derived
from tracebridge.text.vectors import WORD_START, Rows, Source, Vectors, unit

log = logging.getLogger(__name__)

TOKENIZER, WEIGHTS = "tokenizer.json", "model.safetensors"
_MODEL_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_FILE_SUFFIXES = (".vec", ".bin", ".txt", ".gz", ".bz2")
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")


def find_vectors(name: str, vocabulary: int | None = None) -> Vectors | None:
    """The vectors that `name` stands for, or None for a model that is not downloaded yet. Stays offline.

    The name is a model on Hugging Face, a model's folder, a folder of vector files, or such files joined
    as in PATH.
    """
    paths = [Path(part).expanduser() for part in name.split(os.pathsep)]
    if len(paths) == 1 and paths[0].is_dir():
        if (paths[0] / WEIGHTS).exists():
            return _open(name, (paths[0],), vocabulary)
        paths = sorted(path for path in paths[0].iterdir() if path.suffix in _FILE_SUFFIXES)
        if not paths:
            raise TracebridgeError(f"{name} holds neither {WEIGHTS} nor fastText or word2vec files")
    absent = [path for path in paths if not path.is_file()]
    if not absent:
        return _open(name, tuple(paths), vocabulary)
    if not _MODEL_NAME.fullmatch(name) or name.endswith(_FILE_SUFFIXES):
        raise TracebridgeError(f"no word vectors at {absent[0]}: give a file, a folder or a model's name")
    folder = _downloaded(name)
    return _open(name, (folder,), vocabulary) if folder else None


def download_model(name: str) -> None:
    """Fetch the two files that are read, with a progress bar, into Hugging Face's own cache."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    try:
        # Asked first because this gives up at once, where a download keeps trying an unreachable host.
        get_hf_file_metadata(hf_hub_url(name, WEIGHTS), timeout=5)
        for file in (TOKENIZER, WEIGHTS):
            hf_hub_download(name, file)
    except Exception as error:  # the client's errors share no base class
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise TracebridgeError(f"could not download {name}: {cause}") from error


def _downloaded(name: str) -> Path | None:
    # The layout is documented, and the functions that read it take a third of a second to import.
    from huggingface_hub.constants import HF_HUB_CACHE

    model = Path(HF_HUB_CACHE, "models--" + name.replace("/", "--"))
    if not (model / "refs" / "main").exists():
        return None
    folder = model / "snapshots" / (model / "refs" / "main").read_text().strip()
    return folder if (folder / TOKENIZER).exists() and (folder / WEIGHTS).exists() else None


@lru_cache(maxsize=4)
def _open(name: str, paths: tuple[Path, ...], vocabulary: int | None) -> Vectors:
    def load() -> Source:
        try:
            return _model(paths[0]) if paths[0].is_dir() else _files(paths, vocabulary)
        except (ValueError, KeyError, EOFError, FileNotFoundError) as error:
            raise TracebridgeError(f"cannot read the word vectors in {name}: {error}") from error

    # Each file is cut to its own most frequent words as it is read.
    return Vectors(name, load, vocabulary if paths[0].is_dir() else None)


def _model(folder: Path) -> Source:
    rows = _input_table(folder / WEIGHTS)
    sources = [folder / TOKENIZER, folder / WEIGHTS, Path(__file__)]

    def write_index(path: Path) -> None:
        Table.write(path, sorted((piece, row) for row, (piece, _) in enumerate(_pieces(folder))))

    def write_numbers(path: Path) -> None:
        costs = np.array([-score for _, score in _pieces(folder)], np.float32)
        if len(costs) > rows.shape[0]:
            raise ValueError(f"{TOKENIZER} has more pieces than {WEIGHTS} has rows")
        sample = rows.read(range(0, len(costs), 1 + len(costs) // 10_000))
        np.savez(path, costs=costs, centre=sample.mean(axis=0))

    with np.load(derived("pieces.npz", sources, write_numbers)) as numbers:
        index = Table(derived("pieces.sqlite", sources, write_index))
        return Source(rows, index, numbers["costs"], numbers["centre"])


def _input_table(path: Path) -> Rows:
    """A safetensors file is the length of a JSON header, the header, and the bytes that it points into."""
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        header = json.loads(file.read(min(length, 1 << 24)))
    for name, tensor in header.items():
        if name.endswith(("word_embeddings.weight", "embedding.weight")) or name == "embeddings":
            start, end = (8 + length + offset for offset in tensor["data_offsets"])
            if tensor["dtype"] not in ("F16", "F32") or end > path.stat().st_size:
                raise ValueError(f"{WEIGHTS} is cut short, or its table is not of 16- or 32-bit floats")
            return Rows(path, start, tuple(tensor["shape"]), "<f2" if tensor["dtype"] == "F16" else "<f4")
    raise ValueError(f"{WEIGHTS} has no table of word embeddings")


def _pieces(folder: Path) -> list[tuple[str, float]]:
    """Read here, not through `tokenizers`, which takes over a second and 200 MB at every start."""
    model = json.loads((folder / TOKENIZER).read_bytes())["model"]
    if model.get("type") == "Unigram":
        return list(model["vocab"])
    if model.get("type") == "WordPiece":
        pieces = sorted(model["vocab"], key=model["vocab"].get)
        return [(piece[2:] if piece.startswith("##") else WORD_START + piece, -1.0) for piece in pieces]
    raise ValueError(f"its tokenizer is of type {model.get('type')}, not Unigram or WordPiece")


def _files(paths: tuple[Path, ...], vocabulary: int | None) -> Source:
    folder = derived(
        f"words-{vocabulary or 'all'}", [*paths, Path(__file__)], partial(_convert, paths, vocabulary)
    )
    matrix = np.load(folder / "matrix.npy", mmap_mode="r")
    rows = Rows(folder / "matrix.npy", matrix.offset, matrix.shape, matrix.dtype.str)
    return Source(rows, Table(folder / "index.sqlite"), None, np.zeros(matrix.shape[1], np.float32))


def _convert(paths: tuple[Path, ...], vocabulary: int | None, folder: Path) -> None:
    from tracebridge.text.cedict import simplify

    words, matrices = [], []
    for path in paths:
        log.warning("Converting %s; later starts will not wait for this", path)
        keyed = _read_with_gensim(path, vocabulary)
        words += [word if word.isascii() else simplify(word) for word in keyed.index_to_key[:vocabulary]]
        matrices.append(unit(keyed.vectors[:vocabulary]).astype(np.float16))
    if len({matrix.shape[1] for matrix in matrices}) > 1:
        raise ValueError("the files have different numbers of dimensions, so they are not aligned")
    folder.mkdir()
    np.save(folder / "matrix.npy", np.concatenate(matrices))
    Table.write(folder / "index.sqlite", ((word, row) for row, word in enumerate(words)))


def _read_with_gensim(path: Path, limit: int | None) -> Any:
    require_gensim(f"Reading {path}")
    from gensim.models import KeyedVectors, fasttext
    from gensim.utils import open as open_compressed

    with open_compressed(str(path), "rb") as file:
        first_line = file.readline(100)
    if first_line.startswith(_FASTTEXT_MAGIC):
        return fasttext.load_facebook_vectors(str(path))
    return KeyedVectors.load_word2vec_format(
        str(path),
        binary=".bin" in path.suffixes,
        no_header=len(first_line.split()) > 2,
        limit=limit,
        unicode_errors="replace",
    )
