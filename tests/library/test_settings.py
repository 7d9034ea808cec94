import stat

import pytest

from tracebridge.credentials import Credentials, load_credentials, save_credentials
from tracebridge.errors import TracebridgeError
from tracebridge.settings import Settings, load_settings


@pytest.mark.parametrize(
    ("api", "web", "graphql"),
    [
        ("https://api.github.com/", "https://github.com", "https://api.github.com/graphql"),
        ("https://api.acme.ghe.com", "https://acme.ghe.com", "https://api.acme.ghe.com/graphql"),
        ("https://api.example/api/v3", "https://api.example", "https://api.example/api/graphql"),
        ("http://127.0.0.1:9", "http://127.0.0.1:9", "http://127.0.0.1:9/graphql"),
    ],
)
def test_other_urls_follow_the_api(api, web, graphql):
    settings = Settings(github_api_url=api)
    assert (settings.web_url, settings.graphql_url) == (web, graphql)


def test_a_bad_setting_is_named(monkeypatch):
    monkeypatch.setenv("TRACEBRIDGE_PUBLIC_URL", "example.com")
    with pytest.raises(TracebridgeError, match=r"TRACEBRIDGE_PUBLIC_URL.*https://"):
        load_settings()


def test_saved_credentials_are_the_owners_alone_and_the_environment_wins(tmp_path):
    settings = Settings(data_dir=tmp_path / "data", private_key="a\\nb")
    save_credentials(settings, Credentials(7, "saved", "secret"))
    assert load_credentials(settings) == Credentials(7, "a\nb", "secret")
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (settings.data_dir, *settings.data_dir.iterdir())]
    assert modes == [0o700, 0o600]
