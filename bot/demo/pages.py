"""The demo's pages: the made-up repository, shown much as GitHub would show it."""

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from bot.demo import example
from bot.demo.example import VISITOR, Entry
from bot.demo.sandbox import Issue, Repository
from bot.demo.sandbox.markdown import render


class Pages:
    def __init__(self, repo: Repository, dashboard_url: str) -> None:
        self.repo, self.dashboard_url, self.proposals = repo, dashboard_url, example.proposals()

    def blueprint(self) -> Blueprint:
        routes = Blueprint("demo", __name__, template_folder="templates", static_folder="static")
        base = f"/{self.repo.full_name}"
        for path in ("/", base):
            routes.get(path)(self.home)
        routes.post(f"{base}/pulls")(self.open_pull)
        for kind in ("pull", "issues"):
            routes.get(f"{base}/{kind}/<int:number>")(self.thread)
            routes.post(f"{base}/{kind}/<int:number>")(self.act)
        routes.get(f"{base}/commit/<sha>")(self.commit)
        routes.add_app_template_filter(lambda text: Markup(render(text or "")), "markdown")
        return routes

    def home(self) -> str:
        return self._page("home.html", proposals=self.proposals)

    def open_pull(self) -> ResponseReturnValue:
        form = request.form
        if "proposal" in form:
            entry = next((each for each in self.proposals if each.pull == form["proposal"]), None) or abort(
                404
            )
        else:
            # Git has no place for empty, relative or .git parts of a path.
            parts = [part for part in form["path"].strip().split("/") if part not in ("", ".", "..", ".git")]
            lines = {"/".join(parts).replace("\0", ""): _typed("lines")} if parts else {}
            entry = Entry(
                pull=form["title"].strip() or abort(400, "A pull request needs a title."),
                body=_typed("body"),
                add=lines,
            )
        return redirect(entry.open_pull(self.repo).html_url, 303)

    def thread(self, number: int) -> str:
        return self._page("thread.html", item=self._item(number))

    def commit(self, sha: str) -> str:
        return self._page("commit.html", commit=self.repo.commits.get(sha) or abort(404))

    def act(self, number: int) -> ResponseReturnValue:
        item, pull = self._item(number), self.repo.pulls.get(number)
        if "button" in request.form and pull and pull.check:
            try:
                pull.check.click(request.form["button"], VISITOR)
            except LookupError:
                abort(409, "The check no longer has that button.")
        elif "description" in request.form:
            item.edit(body=_typed("description"), by=VISITOR)
        elif _typed("comment").strip():
            item.comment(_typed("comment"), VISITOR)
        return redirect(item.html_url, 303)

    def _item(self, number: int) -> Issue:
        return self.repo.item(number) or abort(404)

    def _page(self, template: str, **context: object) -> str:
        with self.repo.github.acting():
            return render_template(template, repo=self.repo, dashboard_url=self.dashboard_url, **context)


def _typed(field: str) -> str:
    return request.form.get(field, "").replace("\r\n", "\n")
