"""A repository's own settings, from .github/tracebridge.yml. They can name no URL and no key."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal

import pathspec
import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from tracebridge.errors import TracebridgeError
from tracebridge.ranking.methods import METHODS

PATH = ".github/tracebridge.yml"
MAX_BYTES = 200_000
MAX_DEPTH = 8
_NO_ALIASES = "aliases are not supported; quote a value that starts with *"

Language = Literal["en", "zh", "ja", "ko", "de"]
_LANGUAGE_NAMES = {"english": "en", "chinese": "zh", "japanese": "ja", "korean": "ko", "german": "de"}


def _keyword(value: Any) -> Any:
    return re.sub(r"[ _]", "-", value.strip().lower()) if isinstance(value, str) else value


def _language(value: Any) -> Any:
    word = _keyword(value)
    return _LANGUAGE_NAMES.get(word, word.partition("-")[0]) if isinstance(word, str) else word


def _listed(value: Any) -> Any:
    """People write one entry without brackets, and leave a list empty."""
    return [] if value is None else [value] if isinstance(value, str) else value


Term = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]+$")]
Terms = Annotated[tuple[Term, ...], BeforeValidator(_listed), Field(max_length=200)]
Repositories = Annotated[
    tuple[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+/[A-Za-z0-9_.-]+$")], ...], BeforeValidator(_listed)
]


class _Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, coerce_numbers_to_str=True
    )

    @model_validator(mode="before")
    @classmethod
    def _may_be_empty(cls, value: Any) -> Any:
        return {} if value is None else value


class Skip(_Section):
    """Changes that need no issue."""

    bots: bool = True
    """Skip changes by bot accounts."""
    authors: Terms = ()
    """Logins. `*` stands for any text."""
    labels: Terms = ("no-issue",)
    """Labels of a pull request. `*` stands for any text."""
    branches: Terms = ()
    """The branch of a push, or the head or base branch of a pull request. `*` stands for any text."""
    paths: Terms = ()
    """Patterns as in .gitignore. A change is skipped if all its files match."""
    drafts: bool = False
    """Skip a pull request until it is ready for review."""


class Config(_Section):
    """The settings of tracebridge for one repository."""

    model_config = ConfigDict(title="tracebridge.yml")

    mode: Annotated[Literal["comment", "check", "silent"], BeforeValidator(_keyword)] = "comment"
    """`comment`: a check run, and a comment when confident. `check`: no comment. `silent`: neither."""
    confidence: Annotated[float, Field(gt=0, le=1)] | None = None
    """The score that a comment needs. By default the method's own, or what the repository has learned."""
    method: Annotated[Literal[METHODS], BeforeValidator(_keyword)] = "default"  # type: ignore[valid-type]
    """The ranking method."""
    learn: bool = True
    """Adapt the default method to this repository's links, where a backtest shows a gain."""
    language: Annotated[Language, BeforeValidator(_language)] = "en"
    """The language of the comment and the check run."""
    skip: Skip = Skip()
    glossary: Annotated[
        dict[Term, Term], BeforeValidator(lambda terms: terms or {}), Field(max_length=2000)
    ] = {}
    """The project's own terms, each with its English."""
    issue_repositories: Annotated[Repositories, Field(max_length=5)] = ()
    """Other repositories of the same installation that hold this one's issues, as owner/name."""
    share_issues_with: Annotated[Repositories, Field(max_length=200)] = ()
    """Private repositories that may be pointed to this private repository's issues, as owner/name."""
    require_link: bool = False
    """Fail the check of a pull request that links no issue."""


class ConfigError(TracebridgeError):
    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"{PATH}, line {line}: {problem}")
        self.line = line
        self.problem = problem


@dataclass(frozen=True, slots=True)
class Subject:
    """What the skip rules look at."""

    author: str
    by_bot: bool
    branches: Sequence[str]
    # Empty unless all of them are known.
    paths: Sequence[str]
    labels: Sequence[str] = ()
    draft: bool = False


def skip_reason(skip: Skip, subject: Subject) -> str | None:
    """The name of the first rule that applies."""
    ignored = pathspec.GitIgnoreSpec.from_lines(skip.paths)
    rules = {
        "bots": skip.bots and subject.by_bot,
        "authors": _matches([subject.author], skip.authors),
        "labels": _matches(subject.labels, skip.labels),
        "branches": _matches(subject.branches, skip.branches),
        "drafts": skip.drafts and subject.draft,
        "paths": bool(subject.paths) and all(ignored.match_file(path) for path in subject.paths),
    }
    return next((name for name, applies in rules.items() if applies), None)


def _matches(values: Sequence[str], patterns: Sequence[str]) -> bool:
    # A bracket is literal: logins such as renovate[bot] have them.
    plain = [pattern.lower().removeprefix("@").replace("[", "[[]") for pattern in patterns]
    return any(fnmatchcase(value.lower(), pattern) for value in values for pattern in plain)


def parse_config(source: bytes) -> Config:
    if len(source) > MAX_BYTES:
        raise ConfigError(1, f"the file is larger than {MAX_BYTES:,} bytes")
    try:
        _refuse_excess(source)
        lines = _key_lines(yaml.compose(source, yaml.SafeLoader))
        config = Config.model_validate(yaml.safe_load(source))
    except yaml.MarkedYAMLError as error:
        problem = _NO_ALIASES if "alias" in str(error.context) else str(error.problem)
        raise ConfigError(_line(error.problem_mark), problem) from None
    except yaml.YAMLError:
        raise ConfigError(1, "the file is not UTF-8 text") from None
    except ValidationError as error:
        raise _explain(error, lines) from None
    except (ValueError, OverflowError) as error:  # a date, number or escape that YAML cannot build
        raise ConfigError(1, str(error)[:200]) from None
    if config.require_link and config.mode == "silent":
        raise ConfigError(
            lines["require_link",], "require_link needs a check run, which mode silent turns off"
        )
    for place, pattern in enumerate(config.skip.paths):
        _check_pattern(pattern, lines.get(("skip", "paths", str(place)), lines["skip", "paths"]))
    return config


def _check_pattern(pattern: str, line: int) -> None:
    # Each wildcard multiplies the time that a match can take.
    if len(re.findall(r"\*+", pattern)) > 4:
        raise ConfigError(line, "skip.paths: a pattern may have at most four wildcards")
    try:
        pathspec.GitIgnoreSpec.from_lines([pattern])
    except (ValueError, re.error):
        raise ConfigError(line, "skip.paths: this is not a .gitignore pattern") from None


def _refuse_excess(source: bytes) -> None:
    """Aliases and deep nesting make a small file cost any amount of memory."""
    depth = 0
    for event in yaml.parse(source, yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        # PyYAML raises all kinds of error on a value that does not fit its tag.
        if getattr(event, "tag", None):
            raise ConfigError(
                _line(event.start_mark), "tags are not supported; quote a value that starts with !"
            )
        if isinstance(event, yaml.AliasEvent):
            raise ConfigError(_line(event.start_mark), _NO_ALIASES)
        if depth > MAX_DEPTH:
            raise ConfigError(_line(event.start_mark), f"nested more than {MAX_DEPTH} deep")


def _line(mark: Any) -> int:
    return int(mark.line) + 1 if mark else 1


def _key_lines(node: yaml.Node | None, place: tuple[str, ...] = ()) -> dict[tuple[str, ...], int]:
    """The line of each key and list entry."""
    entries = []
    if isinstance(node, yaml.MappingNode):
        entries = [(str(key.value), key, value) for key, value in node.value]
    elif isinstance(node, yaml.SequenceNode):
        entries = [(str(index), value, value) for index, value in enumerate(node.value)]
    lines: dict[tuple[str, ...], int] = {}
    for name, start, value in entries:
        if (*place, name) in lines:
            raise ConfigError(_line(start.start_mark), f"{name[:60]} is set twice")
        lines[*place, name] = _line(start.start_mark)
        lines |= _key_lines(value, (*place, name))
    return lines


def _explain(error: ValidationError, lines: dict[tuple[str, ...], int]) -> ConfigError:
    # The value is never quoted: someone may have pasted a secret.
    first = error.errors()[0]
    place = tuple(str(part) for part in first["loc"])
    while place and place not in lines:
        place = place[:-1]
    problem = first["msg"].replace("tuple", "list").replace("dictionary or instance of", "set of keys for")
    if first["type"] == "extra_forbidden":
        section = Skip if place[:-1] == ("skip",) else Config
        problem = f"no such setting; there are {', '.join(section.model_fields)}"
    return ConfigError(lines.get(place, 1), f"{'.'.join(place)[:60]}: {problem}" if place else problem)
