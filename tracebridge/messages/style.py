"""The wording that the comment and the check run share."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from tracebridge.config import Config
from tracebridge.messages.markdown import code, issue_link, text
from tracebridge.ranking.methods import gives_probability
from tracebridge.ranking.reasons import describe
from tracebridge.verdict import IssueRef, Suggestion


@cache
def phrases(language: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(f"{language}.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True, slots=True)
class Style:
    config: Config
    web_url: str
    # False for a commit, which has no description to add a link to.
    on_pull: bool = True
    # False where no App is listening for commands and buttons.
    commands: bool = True

    def say(self, key: str, /, **values: object) -> str:
        section, _, name = key.partition(".")
        return str(phrases(self.config.language)[section][name]).format(**values)

    def issue(self, issue: IssueRef) -> str:
        link = issue_link(issue.reference, self.web_url, issue.repository, issue.number)
        english = f" ({text(issue.english_title)})" if issue.english_title else ""
        return f"{link} {text(issue.title)}{english}".rstrip()

    def likelihood(self, suggestion: Suggestion) -> str:
        """Coarse, as the score is no more exact than that, and so that its drift causes no edit."""
        if not gives_probability(self.config.method):
            return self.say("score.similarity", score=f"{suggestion.score:.1f}")
        if suggestion.score >= 0.95:
            return self.say("score.highest")
        return self.say("score.about", percent=max(10, round(suggestion.score * 10) * 10))

    def reasons(self, suggestion: Suggestion) -> list[str]:
        return [describe(reason, self.config.language, code) for reason in suggestion.reasons]
