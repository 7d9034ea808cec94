import os
import sys


def demo_command(*options):
    return [sys.executable, "-m", "bot", "demo", *map(str, options)]


def operators_environment(folder):
    """Settings that would break the demo if it used any of them, and a temporary folder to watch."""
    (folder / "temporary").mkdir()
    dead = "http://127.0.0.1:9"
    return os.environ | {
        "TRACEBRIDGE_DATA_DIR": str(folder / "operators-data"),
        "TRACEBRIDGE_DATABASE_URL": "postgresql://127.0.0.1:9/none",
        "TRACEBRIDGE_REDIS_URL": "redis://127.0.0.1:9",
        "TRACEBRIDGE_PRIVATE_KEY_FILE": str(folder / "missing.pem"),
        "TRACEBRIDGE_APP_ID": "not a number",
        "tracebridge_github_graphql_url": dead,
        "TRACEBRIDGE_GITHUB_WEB_URL": dead,
        "TRACEBRIDGE_TRANSLATOR": "libretranslate",
        "TRACEBRIDGE_TRANSLATOR_URL": dead,
        "http_proxy": dead,
        "HF_HUB_OFFLINE": "1",
        "TMPDIR": str(folder / "temporary"),
    }
