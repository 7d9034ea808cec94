import json
import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests.shared import ROOT
from tracebridge.config import Config, ConfigError, Skip, Subject, parse_config, skip_reason

CLEAN = "mode: check\nlanguage: zh\nskip:\n  authors: [bob]\nglossary:\n  飞桨: paddle\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        f"---\n# Ours\n\n{CLEAN}\n\n".encode(),
        CLEAN.replace("check", "Check").replace("zh", "Chinese").replace("[bob]", "bob").encode(),
        CLEAN.replace("zh", "zh_CN").encode(),
        (CLEAN + "issue_repositories:\n").encode(),
    ],
)
def test_a_file_as_people_save_it(saved):
    assert parse_config(saved) == parse_config(CLEAN.encode())


@pytest.mark.parametrize("source", [b"", b"# nothing yet\n", b"skip:\nglossary:\n"])
def test_an_empty_file_means_the_defaults(source):
    assert parse_config(source) == Config()


@pytest.mark.parametrize(
    ("source", "line", "cause"),
    [
        ("mode: check\nlanguage: klingon", 2, "language: Input should be 'en'"),
        ("mode: check\n\nconfidence: 80", 3, "less than or equal to 1"),
        ("skip:\n  bots: true\n  label: [a]", 3, "no such setting; there are bots, authors, labels"),
        ("skip:\n  authors:\n    - a\n    - [b]", 4, "skip.authors.1"),
        ("mode: check\nmode: silent", 2, "set twice"),
        ("mode: check\n\tlanguage: de", 2, "token"),
        ("mode: silent\nrequire_link: true", 2, "needs a check run"),
        ("translator_url: http://127.0.0.1:9", 1, "no such setting"),
        ("issue_repositories: [https://example.com/a/b]", 1, "issue_repositories.0"),
        ("skip:\n  paths:\n    - '*a*a*a*a*a*b'", 3, "wildcards"),
        ("a: &a [1]\nb: *a", 2, "aliases"),
        ("skip:\n  paths:\n    - *.md", 3, "quote"),
        ("mode: !!python/object:os.system x", 1, "tags are not supported"),
        ("glossary: " + "[" * 50_000, 1, "nested"),
        ("#" * 300_000, 1, "larger"),
        ("- a list", 1, "keys"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_named_with_its_line(source, line, cause):
    with pytest.raises(ConfigError) as caught:
        parse_config(source.encode())
    assert caught.value.line == line
    assert cause in caught.value.problem


def test_another_encoding_is_named():
    with pytest.raises(ConfigError, match="UTF-8"):
        parse_config(CLEAN.encode("gbk"))


keys = st.sampled_from([*Config.model_fields, *Skip.model_fields]) | st.text(max_size=3) | st.integers()
values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.dates() | st.text("a*/[!\\\0 ", max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=3),
)


@given(st.binary() | st.dictionaries(keys, values, max_size=3).map(lambda tree: yaml.dump(tree).encode()))
def test_any_file_is_a_config_that_can_be_stored_or_a_config_error(source):
    try:
        config = parse_config(source)
    except ConfigError as error:
        assert error.line >= 1
    else:
        assert Config.model_validate(config.model_dump(mode="json", exclude_defaults=True)) == config


def test_brackets_in_a_login_are_literal_and_all_paths_must_match():
    skip = Skip(bots=False, authors=("renovate[bot]",), paths=("docs/", "*.md"))
    assert skip_reason(skip, Subject("Renovate[bot]", True, [], [])) == "authors"
    assert skip_reason(skip, Subject("renovateb", True, [], ["docs/a.png", "src/b.md"])) == "paths"
    assert skip_reason(skip, Subject("bob", False, [], ["docs/a.png", "src/b.py"])) is None


def test_the_published_schema_and_the_example_are_true():
    assert json.loads((ROOT / "docs/tracebridge.schema.json").read_bytes()) == Config.model_json_schema()
    page = (ROOT / "docs/configuration.md").read_text(encoding="utf-8")
    examples = [
        parse_config(example.encode()) for example in re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    ]
    assert examples
    assert all(f"`{name}`" in page for name in Config.model_fields if name != "skip")
