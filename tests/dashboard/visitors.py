"""People who use the dashboard without a browser, and a made-up past for them to review."""

import csv
import html
import io
import re

import requests

from workers import catalog

SHOP = "/r/acme/shop"
ON_BOTH_DATABASES = {"argnames": "database_url", "argvalues": ["sqlite", "postgresql"], "indirect": True}


class Visitor:
    def __init__(self, web):
        self.client = web.test_client()
        self.get = self.client.get

    def authorize(self, login, start="/auth/start"):
        """Go to GitHub and agree. Returns where GitHub sends the browser."""
        at_github = self.get(start).location
        return requests.post(at_github, {"login": login}, allow_redirects=False).headers["Location"]

    def sign_in(self, login, start="/auth/start"):
        return self.get(self.authorize(login, start))

    def read(self, path):
        """The words of a page."""
        answer = self.get(path, follow_redirects=True)
        assert answer.status_code == 200
        return words(answer)

    def post(self, path, **fields):
        token = re.search(r'name="csrf_token" value="([^"]+)"', self.get("/?q=none").text)[1]
        return self.client.post(path, data={"csrf_token": token, **fields})

    def offered(self, path=f"{SHOP}/review"):
        """The fields of the first form with which to decide."""
        form = re.search(r'action="[^"]+/decisions">.*?</form>', self.get(path).text, re.DOTALL)
        return form and dict(re.findall(r'name="(change|home|issue)" value="([^"]*)"', form[0]))

    def decide(self, verdict, pair):
        return self.post(f"{SHOP}/decisions", verdict=verdict, **pair)

    def undo(self, pair):
        return self.post(f"{SHOP}/decisions/undo", **pair)

    def report(self):
        return self.get(f"{SHOP}/audit/export/json").json

    def unit(self, change_id):
        return next(unit for unit in self.report()["units"] if unit["id"] == change_id)

    def matrix(self):
        text = self.get(f"{SHOP}/audit/export/csv").data.decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text)))


def words(answer):
    without_marks = re.sub(r"</?(?:mark|bdi|b)\b[^>]*>", "", answer.text)
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", without_marks)).split())


def pair(repo, change_id, issue):
    return {"change": change_id, "home": str(repo.id), "issue": str(issue)}


def owed(app):
    """The unfinished tasks, apart from those that the harness holds back."""
    return [task for task in app.tasks() if task.kind not in app.held]


def run_audit(app, repo):
    app.services.dispatcher.request(catalog.audit(app.repository(repo)))
    app.settle()
