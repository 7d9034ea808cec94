"""The review queue, and making, listing and undoing decisions."""

from dataclasses import dataclass

from flask import abort, flash, redirect, render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy import Connection

from bot.dashboard import inputs, pairs
from bot.dashboard.access import Visit
from bot.dashboard.paging import query_page
from tracebridge.review.cards import Proposal
from tracebridge.review.excerpts import issue_excerpt
from tracebridge.store import (
    audits,
    changes,
    decisions,
    issues,
    listings,
    proposals,
    repositories,
    suggestions,
)
from tracebridge.store.decisions import Decision
from workers import catalog

# A run of decisions is learned from once.
LEARN_AFTER_SECONDS = 60


@dataclass(frozen=True)
class _Pair:
    change_id: str
    # The id of the issue's repository.
    home: int
    issue: int


def queue(visit: Visit) -> ResponseReturnValue:
    repository_id = visit.repository.id
    with visit.database.read() as connection:
        latest = listings.latest_review(connection, repository_id, visit.readable, visit.person.login)
        shared = {
            "visit": visit,
            "waiting": proposals.waiting(connection, repository_id),
            "latest": latest and pairs.describe(connection, visit, [latest])[0],
        }
        proposal = proposals.first_waiting(connection, repository_id, inputs.number("at"))
        if proposal is None:
            audited = audits.made_at(connection, repository_id) is not None
            return render_template("review_done.html", audited=audited, **shared)
        return render_template("review.html", **_side_by_side(connection, visit, proposal), **shared)


def history(visit: Visit) -> ResponseReturnValue:
    with visit.database.read() as connection:
        page = query_page(connection, listings.decisions_made(visit.repository.id, visit.readable))
        described = pairs.describe(connection, visit, page.rows)
    return render_template("decisions.html", visit=visit, page=page, pairs=described)


def decide(visit: Visit) -> ResponseReturnValue:
    pair, verdict = _asked_pair(visit), request.form.get("verdict")
    if verdict not in ("confirm", "reject"):
        abort(400, "The verdict must be confirm or reject.")
    now, login = visit.site.dispatcher.clock(), visit.person.login
    decision = Decision(pair.change_id, pair.home, pair.issue, verdict == "confirm", "review", login, now)
    with visit.database.write() as connection:
        earlier = _decision_on(connection, visit, pair)
        proposal = _proposal(connection, visit, pair)
        undecided = earlier is None and (proposal is not None or _was_suggested(connection, visit, pair))
        if undecided:
            if proposal:
                proposals.keep_commit(connection, visit.repository.id, proposal)
            decisions.record(connection, visit.repository.id, decision)
    if undecided:
        _follow_up(visit, pair)
    elif earlier is None:
        flash("That pair is no longer proposed, so nothing was changed.", "bad")
    elif (earlier.actor, earlier.accepted) != (login, decision.accepted):
        said = "accepted" if earlier.accepted else "rejected"
        flash(f"{earlier.actor} has {said} that pair already, so nothing was changed.", "bad")
    return redirect(inputs.next_page(visit.url("queue")), 303)


def undo(visit: Visit) -> ResponseReturnValue:
    """Without a page to go back to, this leads to the pair in the queue."""
    pair = _asked_pair(visit)
    with visit.database.write() as connection:
        earlier = _decision_on(connection, visit, pair)
        proposal = _proposal(connection, visit, pair)
        # What people said on GitHub is theirs to take back there.
        undone = earlier if earlier and earlier.source == "review" else None
        if undone:
            decisions.undo(connection, visit.repository.id, undone)
    if undone:
        _follow_up(visit, pair)
        flash("The decision is undone.")
    else:
        flash("That pair has no decision from a review to undo.", "bad")
    return redirect(inputs.next_page(visit.url("queue", at=proposal and proposal.place)), 303)


def _side_by_side(connection: Connection, visit: Visit, proposal: Proposal) -> dict[str, object]:
    repository_id = visit.repository.id
    issue = next(iter(issues.load(connection, repository_id, [proposal.issue])), None) or abort(404)
    rivals = proposals.waiting_rivals(connection, repository_id, proposal)
    titles = issues.titles(connection, repository_id, [rival.issue for rival in rivals])
    return {
        "proposal": proposal,
        "change_url": pairs.change_cell(visit, proposal.change_id).url,
        "issue": issue,
        "shown": issue_excerpt(issue),
        "rivals": [(rival, titles.get(rival.issue, "")) for rival in rivals],
        "previous": proposals.last_waiting(connection, repository_id, proposal.place),
    }


def _asked_pair(visit: Visit) -> _Pair:
    pair = _Pair(inputs.text("change"), inputs.number("home", largest=2**63 - 1), inputs.number("issue"))
    if pair.home not in visit.readable:
        abort(404)
    return pair


def _decision_on(connection: Connection, visit: Visit, pair: _Pair) -> Decision | None:
    # Takes the repository's lock, so that the second of two reviewers sees the first one's decision.
    repositories.next_revision(connection, visit.repository.id)
    made = decisions.load(connection, visit.repository.id, pair.change_id)
    return next(
        (one for one in made if (one.issue_repository_id, one.issue) == (pair.home, pair.issue)), None
    )


def _proposal(connection: Connection, visit: Visit, pair: _Pair) -> Proposal | None:
    own = pair.home == visit.repository.id
    return proposals.get(connection, pair.home, pair.change_id, pair.issue) if own else None


def _was_suggested(connection: Connection, visit: Visit, pair: _Pair) -> bool:
    made = suggestions.of_change(connection, visit.repository.id, pair.change_id)
    return any((row.issue_repository_id, row.issue) == (pair.home, pair.issue) for row in made)


def _follow_up(visit: Visit, pair: _Pair) -> None:
    repository, dispatcher = visit.repository, visit.site.dispatcher
    dispatcher.request(catalog.learn(repository), delay=LEARN_AFTER_SECONDS)
    with visit.database.read() as connection:
        change = changes.get(connection, repository.id, pair.change_id)
    # A rejection withdraws the comment, and its undoing brings it back.
    if change and change.is_open:
        dispatcher.request(catalog.pull(repository, change.number))
