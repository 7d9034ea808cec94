"""Checks API traffic, in both directions, against GitHub's own description."""

import json
import re
from functools import cache

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from tests.shared import SHARED

DESCRIPTION = SHARED / "reference" / "github-openapi-subset.json"
# Documented by GitHub, but outside the subset.
UNDESCRIBED = re.compile(
    r"POST /graphql|(GET|PATCH) /app/hook/config|GET /repos/[^/]+/[^/]+/issues/(comments/\d+|\d+/events)"
)
# GitHub's next links carry this cursor, which its description leaves out.
CURSOR = "after"


def as_json_schema(node):
    """OpenAPI 3.0 has `nullable` where JSON Schema has a null alternative."""
    if isinstance(node, list):
        return [as_json_schema(item) for item in node]
    if not isinstance(node, dict):
        return node
    schema = {key: as_json_schema(value) for key, value in node.items() if key not in ("example", "examples")}
    return {"anyOf": [{"type": "null"}, schema]} if schema.pop("nullable", None) is True else schema


@cache
def description():
    document = json.loads(DESCRIPTION.read_bytes())
    schemas = document["components"]["schemas"]
    # The description contradicts GitHub's real payloads here: an account is a user or an enterprise,
    # not both, and a deleted fork leaves no repository.
    account = schemas["installation"]["properties"]["account"]
    account["anyOf"] = account.pop("allOf")
    for name in ("pull-request", "pull-request-simple"):
        schemas[name]["properties"]["head"]["properties"]["repo"]["nullable"] = True
    return as_json_schema(document)


@cache
def templates():
    """Each path with its pattern, those with the most fixed parts first."""

    def pattern(path):
        path = re.sub(r"\{(path|ref|basehead)\}", ".*", path)
        return re.compile(re.sub(r"\{\w+\}", "[^/]+", re.sub(r"\{\w+_(id|number)\}", r"\\d+", path)))

    paths = sorted(description()["paths"], key=lambda path: -len(re.sub(r"\{\w+\}", "", path)))
    return [(path, pattern(path)) for path in paths]


def resolved(node):
    if "$ref" not in node:
        return node
    _, _, section, name = node["$ref"].split("/")
    return description()["components"][section][name]


def shape(value):
    """Values that differ only in their text and numbers need checking once."""
    if isinstance(value, dict):
        return tuple((key, shape(item)) for key, item in value.items())
    if isinstance(value, list):
        return frozenset(map(shape, value))
    return type(value)


def violation(schema, value):
    validator = Draft202012Validator({**schema, "components": description()["components"]})
    error = best_match(validator.iter_errors(value))
    return error and f"{error.json_path}: {error.message[:300]}"


def json_schema(holder):
    return resolved(holder).get("content", {}).get("application/json", {}).get("schema")


class Contract:
    """An observer for the sandbox, which collects what breaks the description."""

    passed_shapes = set()  # noqa: RUF012 - shared by all tests of a process, on purpose

    def __init__(self):
        self.violations = []
        self.operations = set()

    def __call__(self, exchange, response):
        path = re.sub(r"^/repositories/\d+", "/repos/owner/name", exchange.path)
        method = exchange.method.lower()
        if UNDESCRIBED.fullmatch(f"{exchange.method} {path}"):
            return
        template = next((name for name, pattern in templates() if pattern.fullmatch(path)), None)
        operation = description()["paths"].get(template, {}).get(method)
        if not operation:
            self.violations.append(f"{exchange.method} {exchange.path}: GitHub describes no such operation")
            return
        self.operations.add((method, template))
        problems = list(self.in_request(operation, exchange))
        if 200 <= exchange.status < 300:
            problems += self.in_response(operation, response)
        self.violations += [
            f"{exchange.method} {exchange.path}: {problem}" for problem in problems if problem
        ]

    def in_request(self, operation, exchange):
        known = {each["name"]: each["schema"] for each in map(resolved, operation.get("parameters", []))}
        for name, value in exchange.query.items():
            if name not in known and name != CURSOR:
                yield f"unknown parameter {name}"
            elif value not in known.get(name, {}).get("enum", [value]):
                yield f"{name} cannot be {value}"
        described = operation.get("requestBody", {})
        if (schema := json_schema(described)) and (exchange.body is not None or described.get("required")):
            yield violation(schema, exchange.body)
            yield from (
                f"unknown field {name}"
                for name in exchange.body or ()
                if name not in schema.get("properties", [name])
            )

    def in_response(self, operation, response):
        described = operation["responses"].get(str(response.status_code))
        if described is None:
            yield f"status {response.status_code} is not described"
        elif (schema := json_schema(described)) and response.is_json:
            value = response.get_json()
            for part in [[item] for item in value] if isinstance(value, list) else [value]:
                key = (id(operation), shape(part))
                if key in self.passed_shapes:
                    continue
                if problem := violation(schema, part):
                    yield f"response {problem}"
                else:
                    self.passed_shapes.add(key)
