import gzip
import json
import os
import socket
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import save_file

from tests.shared import needs_gensim
from tracebridge.errors import TracebridgeError
from tracebridge.settings import Settings
from tracebridge.text import derived, dictionaries
from tracebridge.text.loading import load_analyzer, probe
from tracebridge.text.vector_files import find_vectors

WORDS = "3 3\ncrash 2 0 0\nlogin 0 3 0\nrare 0 0 1\n"


@pytest.fixture(autouse=True)
def own_cache(request, monkeypatch, tmp_path):
    dictionaries.prepare()
    if "model" not in request.fixturenames:
        (tmp_path / "derived").mkdir()
        monkeypatch.setattr(derived, "_folder", lambda: tmp_path / "derived")


def write(path, text):
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    return str(path)


def small_model(folder, tokenizer):
    folder.mkdir()
    (folder / "tokenizer.json").write_text(json.dumps({"model": tokenizer}))
    save_file({"embeddings.word_embeddings.weight": np.eye(4, dtype="f2")}, folder / "model.safetensors")
    return str(folder)


@pytest.mark.parametrize(("name", "text"), [("a.vec", WORDS), ("a.vec.gz", WORDS), ("glove.txt", WORDS[4:])])
def test_text_files_load(tmp_path, name, text):
    vectors = find_vectors(write(tmp_path / name, text))
    assert vectors.lookup(["login", "unknown"]).tolist() == [[0, 1, 0], [0, 0, 0]]


@needs_gensim
def test_binary_word2vec_and_fasttext_files_load(tmp_path):
    from gensim.models import fasttext

    trained = fasttext.FastText([["crash", "login"]], vector_size=4, min_count=1, bucket=10, workers=1)
    fasttext.save_facebook_model(trained, str(tmp_path / "fast.bin"))
    trained.wv.save_word2vec_format(str(tmp_path / "word.bin"), binary=True)
    for name in ("fast.bin", "word.bin"):
        found = find_vectors(str(tmp_path / name)).lookup(["login"])[0]
        assert found == pytest.approx(trained.wv.get_vector("login", norm=True), abs=1e-3)


def test_aligned_files_make_one_space_and_each_is_cut_to_the_vocabulary(tmp_path):
    files = [write(tmp_path / "en.vec", WORDS), write(tmp_path / "zh.vec", "1 3\n崩潰 1 0 0\n")]
    for name in (os.pathsep.join(files), str(tmp_path)):
        crash, chinese, rare = find_vectors(name, vocabulary=2).lookup(["crash", "崩溃", "rare"])
        assert crash @ chinese == 1
        assert not rare.any()


@pytest.mark.parametrize(
    "tokenizer",
    [
        {"type": "Unigram", "vocab": [["▁log", -1], ["in", -1], ["▁l", -9], ["ogin", -9]]},
        {"type": "WordPiece", "vocab": {"log": 0, "##in": 1, "l": 2, "##o": 3}},
    ],
)
def test_a_models_folder_gives_words_the_sum_of_their_pieces(tmp_path, tokenizer):
    folder = small_model(tmp_path / "model", tokenizer)
    assert find_vectors(folder).lookup(["login"])[0] == pytest.approx([0.5, 0.5, -0.5, -0.5])
    assert find_vectors(folder, vocabulary=1).lookup(["log", "login"]).any(axis=1).tolist() == [True, False]


@needs_gensim
def test_what_cannot_be_read_is_named(tmp_path):
    cut = small_model(tmp_path / "cut", {"type": "Unigram", "vocab": []})
    weights = tmp_path / "cut" / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4])
    unaligned = os.pathsep.join([write(tmp_path / "a.vec", WORDS), write(tmp_path / "b.vec", "1 2\nx 1 0\n")])
    (tmp_path / "empty").mkdir()
    for name, cause in [
        ("absent.vec", "no word vectors at absent.vec"),
        (str(tmp_path / "empty"), "holds neither"),
        (write(tmp_path / "prose.txt", "not vectors at all\n"), "cannot read the word vectors"),
        (write(tmp_path / "nothing.vec", ""), "cannot read the word vectors"),
        (small_model(tmp_path / "bpe", {"type": "BPE"}), "type BPE"),
        (cut, "cut short"),
        (unaligned, "not aligned"),
    ]:
        with pytest.raises(TracebridgeError, match=cause):
            find_vectors(name).lookup(["x"])


def test_the_default_model_puts_translations_near_each_other(model):
    english = model.lookup(["error", "school", "weather"])
    for foreign in (["错误", "学校", "天气"], ["fehler", "schule", "wetter"], ["오류", "학교", "날씨"]):
        assert (model.lookup(foreign) @ english.T).argmax(axis=1).tolist() == [0, 1, 2]


def test_words_split_into_the_pieces_that_the_models_own_tokenizer_gives(model):
    from huggingface_hub import try_to_load_from_cache
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(try_to_load_from_cache(model.name, "tokenizer.json")).compile()
    for word in [
        "tensorboard",
        "deserialize",
        "datenbankverbindung",
        "卷积神经网络",
        "エラーメッセージ",
        "검색결과",
    ]:
        expected = [piece for piece in tokenizer.tokenize(word, add_special_tokens=False) if piece != "▁"]
        assert list(model._pieces(word)) == expected


def test_without_the_model_there_is_still_an_answer_and_a_notice():
    settings = Settings(vectors="nobody/no-such-model")
    analyzer = load_analyzer(settings, download=False)
    assert analyzer.vectors is None
    assert "not downloaded" in analyzer.missing[0]
    assert analyzer.translate("崩溃").terms == ["crash"]
    assert [(found.name, found.ok) for found in probe(settings)] == [
        ("glossary", True),
        ("word vectors", False),
        ("translation", True),
    ]


def test_a_failed_download_says_why_and_loads_nothing_heavy(tmp_path):
    script = """
import sys
from tracebridge.settings import Settings
from tracebridge.text.loading import load_analyzer
analyzer = load_analyzer(Settings())
analyzer.translate("Plain English, and Anmeldung fehlgeschlagen")
print(analyzer.missing, {"gensim", "sklearn", "scipy", "langdetect", "rjieba"} & sys.modules.keys())
"""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_HUB_CACHE": str(tmp_path), "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        ran = subprocess.run(
            [sys.executable, "-c", script],
            env=os.environ | hub | {"NO_PROXY": "*"},
            capture_output=True,
            text=True,
        )
    assert "could not download" in ran.stdout
    assert ran.stdout.endswith("set()\n")


def test_a_derived_file_is_built_once_and_never_left_half_written(tmp_path):
    source, folder = tmp_path / "source", tmp_path / "derived"
    source.write_text("one")

    def fail(path):
        path.write_text("half")
        raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        derived.derived("x", [source], fail)
    assert not any(folder.iterdir())
    first = derived.derived("x", [source], lambda path: path.write_text("built"))
    assert derived.derived("x", [source], fail) == first
    source.write_text("two")
    assert derived.derived("x", [source], lambda path: path.write_text("again")).read_text() == "again"
