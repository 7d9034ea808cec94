"""The two GraphQL queries that give a pull request's closing links. It is no GraphQL engine."""

from flask import Blueprint

from bot.demo.sandbox.api.calls import body, caller, can_see, refuse, sandbox
from bot.demo.sandbox.clock import stamp
from bot.demo.sandbox.pulls import Pull
from bot.demo.sandbox.repository import Repository
from bot.demo.sandbox.world import Json

routes = Blueprint("graphql", __name__)


@routes.post("/graphql")
def graphql() -> Json:
    """Errors come with status 200."""
    if not caller():
        refuse(401, "This endpoint requires you to be authenticated.")
    query, variables = body().get("query", ""), body().get("variables") or {}
    if "closingIssuesReferences" not in query:
        return {"errors": [{"message": "The sandbox answers only queries for closingIssuesReferences."}]}
    repo = sandbox().names.get(f"{variables.get('owner')}/{variables.get('name')}".lower())
    if not repo or not can_see(repo, caller()):
        return _not_found("Repository", None)
    if "pullRequests(" in query:
        return {"data": {"repository": {"pullRequests": _page(repo, variables.get("after"), query)}}}
    if pull := repo.pulls.get(variables.get("number", 0)):
        return {"data": {"repository": {"pullRequest": _links(pull, query)}}}
    return _not_found("PullRequest", {"pullRequest": None})


def _not_found(kind: str, repository: Json | None) -> Json:
    problem = {"type": "NOT_FOUND", "message": f"Could not resolve to a {kind}."}
    return {"data": {"repository": repository}, "errors": [problem]}


def _links(pull: Pull, query: str) -> Json:
    by_hand = "userLinkedOnly:true" in query.replace(" ", "")
    nodes = [
        {"number": issue.number, "repository": {"databaseId": issue.repo.id}}
        for issue in pull.closing_issues
        if can_see(issue.repo, caller()) and (issue in pull.sidebar or not by_hand)
    ]
    return {"closingIssuesReferences": {"nodes": nodes}}


def _page(repo: Repository, after: str | None, query: str) -> Json:
    cursors = {f"{stamp(pull.updated_at)}/{pull.number:09}": pull for pull in repo.pulls.values()}
    left = sorted((cursor for cursor in cursors if not after or cursor < after), reverse=True)
    shown = left[: sandbox().limits.page_size]
    return {
        "pageInfo": {"hasNextPage": len(left) > len(shown), "endCursor": shown[-1] if shown else None},
        "nodes": [
            {"number": pull.number, "updatedAt": stamp(pull.updated_at), **_links(pull, query)}
            for pull in (cursors[cursor] for cursor in shown)
        ],
    }
