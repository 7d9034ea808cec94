"""Pull requests."""

from flask import Blueprint, request

from bot.demo.sandbox import payloads
from bot.demo.sandbox.api.calls import body, caller, found, listing, readable, sandbox, writer
from bot.demo.sandbox.api.issues import checked_body, in_order
from bot.demo.sandbox.pulls import Pull
from bot.demo.sandbox.world import Json

routes = Blueprint("pulls", __name__)


def _pull(number: int) -> Pull:
    return found(readable("pull_requests").pulls.get(number))


@routes.get("/pulls")
def list_pulls() -> list[Json]:
    base, head = request.args.get("base"), request.args.get("head", "")
    pulls = (
        pull
        for pull in readable("pull_requests").pulls.values()
        if base in (None, pull.base)
        # Without its owner, `head` is ignored.
        and (":" not in head or (pull.head_repo and head == f"{pull.head_repo.owner}:{pull.branch}"))
    )
    direction = "desc" if request.args.get("sort", "created") == "created" else "asc"
    return listing([pull for _, pull in in_order(pulls, direction)], payloads.listed_pull)


@routes.get("/pulls/<int:number>")
def get_pull(number: int) -> Json:
    return payloads.pull(_pull(number))


@routes.patch("/pulls/<int:number>")
def edit_pull(number: int) -> Json:
    pull, token, fields = _pull(number), caller(), body()
    editor = writer("pull_requests", "none" if token and token.login == pull.author else "write")
    pull.edit(fields.get("title"), fields.get("body") and checked_body(), editor.login)
    return payloads.pull(pull)


@routes.get("/pulls/<int:number>/commits")
def list_pull_commits(number: int) -> list[Json]:
    pull = _pull(number)
    return listing(
        pull.commits[: sandbox().limits.pull_commits], lambda each: payloads.commit(pull.repo, each)
    )


@routes.get("/pulls/<int:number>/files")
def list_pull_files(number: int) -> list[Json]:
    pull = _pull(number)
    return listing(pull.changes[: sandbox().limits.pull_files], lambda each: payloads.file(pull.repo, each))
