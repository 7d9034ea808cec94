"""The operator's settings, read once from TRACEBRIDGE_* variables and passed on."""

from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from tracebridge.errors import TracebridgeError
from tracebridge.folders import data_folder, data_root

PREFIX = "TRACEBRIDGE_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    data_dir: Path = Field(default_factory=data_root)
    database_url: str | None = None
    redis_url: str | None = None
    public_url: str | None = None
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"
    metrics_token: SecretStr | None = None

    app_id: int | None = None
    private_key: SecretStr | None = None
    private_key_file: Path | None = None
    webhook_secret: SecretStr | None = None
    client_id: str | None = None
    client_secret: SecretStr | None = None

    github_api_url: str = "https://api.github.com"
    github_web_url: str | None = None
    github_graphql_url: str | None = None
    # GitHub asks for a second between writes.
    seconds_between_writes: float = Field(1, ge=0)

    # A model's name or folder, a fastText or word2vec file, or "none".
    vectors: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    translator: Literal["libretranslate", "deepl", "google", "openai"] | None = None
    translator_url: str | None = None
    translator_key: SecretStr | None = None
    translator_model: str | None = None
    translator_daily_characters: int = Field(500_000, ge=0)

    # How long a dead worker's job stays locked, and the first wait after a failure.
    lease_seconds: float = Field(60, gt=0)
    retry_seconds: float = Field(10, gt=0)
    # Between looks for failed deliveries. Every 36th time, each repository is synced too.
    catch_up_seconds: float = Field(600, gt=0)

    @field_validator("public_url", "github_api_url", "github_web_url", "github_graphql_url", "translator_url")
    @classmethod
    def _http_url(cls, url: str | None) -> str | None:
        if url and (urlsplit(url).scheme not in ("http", "https") or not urlsplit(url).hostname):
            raise ValueError("must be a URL that starts with http:// or https://")
        return url and url.rstrip("/")

    @field_validator("data_dir", "private_key_file")
    @classmethod
    def _in_home(cls, path: Path | None) -> Path | None:
        return path and path.expanduser()

    @field_validator("log_level", mode="before")
    @classmethod
    def _any_case(cls, level: str) -> str:
        return level.upper()

    @property
    def web_url(self) -> str:
        """Where people and git reach the GitHub that serves the API."""
        if self.github_web_url:
            return self.github_web_url
        api = urlsplit(self.github_api_url)
        # github.com and ghe.com have an API host of their own; Enterprise Server has /api/v3.
        return f"{api.scheme}://{api.netloc if api.path else api.netloc.removeprefix('api.')}"

    @property
    def web_host(self) -> str:
        return urlsplit(self.web_url).netloc

    @property
    def graphql_url(self) -> str:
        return self.github_graphql_url or self.github_api_url.removesuffix("/v3") + "/graphql"

    def folder(self, *parts: str) -> Path:
        """The data folder, or a folder in it, created for the owner alone."""
        return data_folder(*parts, root=self.data_dir)


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        problems = (f"{PREFIX}{str(item['loc'][0]).upper()}: {item['msg']}" for item in error.errors())
        raise TracebridgeError("; ".join(problems)) from None
