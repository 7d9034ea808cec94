"""The sandbox's routes. One Flask application serves all sandboxes, since building it is slow."""

from functools import cache
from typing import Any

from flask import Blueprint, Flask, request
from flask.json.provider import DefaultJSONProvider
from flask.typing import ResponseReturnValue

from bot.demo.sandbox import git_http, pages
from bot.demo.sandbox.api import apps, checks, code, gate, graphql, issues, pulls
from bot.demo.sandbox.api.calls import refuse

REPOSITORY_PATHS = {"name": "/repos/<owner>/<repository_name>", "id": "/repositories/<int:repository_id>"}


class _UnsortedJson(DefaultJSONProvider):
    sort_keys = False


class _Site(Flask):
    json_provider_class = _UnsortedJson

    def dispatch_request(self) -> ResponseReturnValue:
        if request.blueprint and not request.blueprint.startswith("api_"):
            return super().dispatch_request()
        endpoint: Any = self.view_functions[request.endpoint] if request.endpoint else _unknown
        return gate.serve(endpoint, dict(request.view_args or {}))


def _unknown() -> None:
    refuse(404, "Not Found")


@cache
def site(api_prefix: str, more_pages: Blueprint | None) -> Flask:
    app = _Site(__name__, static_folder=None)
    app.register_blueprint(apps.routes, name="api_apps", url_prefix=api_prefix)
    app.register_blueprint(graphql.routes, name="api_graphql", url_prefix=api_prefix.removesuffix("/v3"))
    for routes in (checks.routes, code.routes, issues.routes, pulls.routes):
        for form, path in REPOSITORY_PATHS.items():
            app.register_blueprint(routes, name=f"api_{routes.name}_by_{form}", url_prefix=api_prefix + path)
    app.register_blueprint(pages.routes)
    app.register_blueprint(git_http.routes)
    if more_pages:
        app.register_blueprint(more_pages)
    return app
