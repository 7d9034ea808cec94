"""Reading a repository's settings from its default branch, or else from its owner's .github repository."""

from tracebridge.config import PATH, ConfigError, parse_config
from tracebridge.github.errors import Forbidden, Unprocessable
from tracebridge.github.repository import RepositoryApi
from tracebridge.store import repositories
from workers import relook
from workers.job import Job


def run(job: Job) -> None:
    shared = RepositoryApi(job.api.client, job.repository.full_name.partition("/")[0] + "/.github")
    values = (
        _read(job.api) or _read_shared(shared) or {"config": {}, "config_source": "", "config_error": None}
    )
    with job.database.write() as connection:
        repositories.change(connection, job.repository.id, **values)
        changed = values.get("config", job.repository.config) != job.repository.config
        wanted = relook.across(connection, job.repository.id) if changed else []
    job.request(*wanted)


def _read(api: RepositoryApi) -> dict[str, object] | None:
    """The columns to set. After a bad file they leave the last good settings in force."""
    try:
        if (source := api.file(PATH)) is None:
            return None
        config = parse_config(source).model_dump(mode="json", exclude_defaults=True)
    except ConfigError as error:
        return {"config_error": {"repository": api.full_name, "line": error.line, "problem": error.problem}}
    except Unprocessable:
        return {"config_error": {"repository": api.full_name, "line": 1, "problem": "the file is too large"}}
    return {"config": config, "config_source": api.full_name, "config_error": None}


def _read_shared(api: RepositoryApi) -> dict[str, object] | None:
    try:
        return _read(api)
    except Forbidden:
        return None  # the installation does not include it
