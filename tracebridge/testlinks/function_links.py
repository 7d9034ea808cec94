"""The default method at function level. A test may be about several functions, so each is judged alone."""

from tracebridge.testlinks.function_evidence import FunctionEvidence
from tracebridge.testlinks.links import Link, Links
from tracebridge.testlinks.model import NONE, Evidence, Weights, shares, shipped_weights, weigh
from tracebridge.testlinks.project import Scope
from tracebridge.testlinks.usage import Usages

CONFIDENT = 0.7


def function_links(usages: Usages, class_links: Links, weights: Weights | None = None) -> Links:
    weights = weights or shipped_weights("function")
    source = FunctionEvidence(usages, class_links)
    links = {}
    for case in source.cases:
        found = [_link(function, evidence, source, weights) for function, evidence in source.of(case).items()]
        links[case] = sorted(found, key=lambda link: -link.score)
    return links


def _link(function: Scope, evidence: Evidence, source: FunctionEvidence, weights: Weights) -> Link:
    [score] = shares([weigh(evidence, weights)], weights[NONE])
    reasons = {
        "the test is named after it": evidence["name_run"],
        "shares words with the test's name": evidence["name_words"] >= 0.5 and not evidence["name_run"],
        "calls it": evidence["called"] == 1,
        "calls a function of this name": 0 < evidence["called"] < 1,
        "calls it through a helper": evidence["helper"] and not evidence["called"],
        "the set-up calls it": evidence["set_up"],
        "calls code that calls it": evidence.get("indirect"),
        "called last before an assertion": evidence["last"],
        "no other test calls it": evidence["runs"] and source.callers(function) == 1,
        "belongs to the class under test": evidence["subject"] >= 0.5,
    }
    # A name alone makes no link confident, and neither does a guess at the receiver alone.
    grounded = evidence["runs"] == 1 or (evidence["runs"] > 0 and evidence["name_run"] > 0)
    said = tuple(reason for reason, holds in reasons.items() if holds) or ("little evidence",)
    return Link(function, score, said, score >= CONFIDENT and grounded, evidence["runs"] > 0)
