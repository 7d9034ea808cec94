"""Check runs, with the limits that GitHub puts on them."""

from collections.abc import Iterator

from flask import Blueprint, request

from bot.demo.sandbox import payloads
from bot.demo.sandbox.accounts import App
from bot.demo.sandbox.api.calls import body, found, listing, readable, refuse, writer
from bot.demo.sandbox.api.code import resolve
from bot.demo.sandbox.checks import CheckRun
from bot.demo.sandbox.world import Json

# The description says characters, but the server counts bytes.
LONGEST_OUTPUT_BYTES = 65535
MOST_ANNOTATIONS = 50
MOST_BUTTONS = 3
BUTTON_FIELDS = {"label": 20, "description": 40, "identifier": 20}
CONCLUSIONS = ("action_required", "cancelled", "failure", "neutral", "success", "skipped", "timed_out")

routes = Blueprint("checks", __name__)


def _problems(fields: Json) -> Iterator[str]:
    output = fields.get("output", {})
    if "output" in fields and not (output.get("title") and "summary" in output):
        yield "output needs a title and a summary"
    for name in ("summary", "text"):
        if len((output.get(name) or "").encode(errors="replace")) > LONGEST_OUTPUT_BYTES:
            yield f"Only {LONGEST_OUTPUT_BYTES} characters are allowed in {name}"
    if len(output.get("annotations", [])) > MOST_ANNOTATIONS:
        yield f"No more than {MOST_ANNOTATIONS} annotations are allowed"
    if len(fields.get("actions", [])) > MOST_BUTTONS:
        yield f"No more than {MOST_BUTTONS} actions are allowed"
    for button in fields.get("actions", []):
        for name, longest in BUTTON_FIELDS.items():
            if not 0 < len(button.get(name, "")) <= longest:
                yield f"An action needs a {name} of at most {longest} characters"
    if ("conclusion" in fields or fields.get("status") == "completed") and fields.get(
        "conclusion"
    ) not in CONCLUSIONS:
        yield "A completed check run needs a conclusion"


def _checked() -> tuple[App, Json]:
    app, fields = writer("checks", "none").app, body()
    if not app:
        refuse(403, "You must authenticate via a GitHub App.")
    if problems := list(_problems(fields)):
        refuse(422, f"Invalid request. {'. '.join(problems)}.")
    return app, fields


def _run(run_id: int) -> CheckRun:
    return found(next((run for run in reversed(readable("checks").check_runs) if run.id == run_id), None))


@routes.post("/check-runs")
def create_run() -> tuple[Json, int]:
    repo, (app, fields) = readable("checks"), _checked()
    commit = repo.commits.get(fields.get("head_sha", "")) or refuse(422, "No commit found for SHA")
    if not fields.get("name"):
        refuse(422, 'Invalid request. "name" wasn\'t supplied.')
    run = CheckRun(repo, commit, app)
    repo.check_runs.append(run)
    run.write(fields)
    return payloads.check_run(run), 201


@routes.get("/check-runs/<int:run_id>")
def get_run(run_id: int) -> Json:
    return payloads.check_run(_run(run_id))


@routes.patch("/check-runs/<int:run_id>")
def update_run(run_id: int) -> Json:
    run, (app, fields) = _run(run_id), _checked()
    if app is not run.app:
        refuse(403, "Invalid app_id: a check run can only be changed by the App that made it")
    run.write(fields)
    return payloads.check_run(run)


@routes.get("/commits/<path:ref>/check-runs")
def list_runs(ref: str) -> Json:
    repo, wanted = readable("checks"), request.args
    runs = [
        run
        for run in repo.checks_on(resolve(repo, ref))
        if wanted.get("check_name") in (None, run.name)
        and wanted.get("app_id") in (None, str(run.app.id))
        and wanted.get("status") in (None, run.status)
    ]
    # By default only the newest run of each name is listed.
    if wanted.get("filter", "latest") == "latest":
        runs = list({(run.app, run.name): run for run in runs}.values())
    return {"total_count": len(runs), "check_runs": listing(runs[::-1], payloads.check_run)}
