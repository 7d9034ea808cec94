"""The App's secrets: from the environment, else from the file that the set-up page wrote."""

import json
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path

from pydantic import SecretStr

from tracebridge.errors import TracebridgeError
from tracebridge.settings import Settings

FILE_NAME = "credentials.json"


@dataclass(frozen=True)
class Credentials:
    app_id: int = 0
    private_key: str = field(default="", repr=False)
    webhook_secret: str = field(default="", repr=False)
    client_id: str = ""
    client_secret: str = field(default="", repr=False)

    @property
    def has_app(self) -> bool:
        return bool(self.app_id and self.private_key)


def load_credentials(settings: Settings) -> Credentials:
    """Cheap enough to call for each use, so that set-up takes effect without a restart."""
    path = settings.data_dir / FILE_NAME
    try:
        saved = Credentials(**json.loads(path.read_bytes())) if path.exists() else Credentials()
        key_file = settings.private_key_file.read_text() if settings.private_key_file else ""
    except OSError as error:
        raise TracebridgeError(f"Cannot read {error.filename}: {error.strerror}") from None
    except (ValueError, TypeError):
        raise TracebridgeError(f"{path} or the private key file is damaged: restore it.") from None
    return Credentials(
        app_id=settings.app_id or saved.app_id,
        # Many hosts cannot hold a line break in a variable, so people write \n.
        private_key=_reveal(settings.private_key).replace("\\n", "\n") or key_file or saved.private_key,
        webhook_secret=_reveal(settings.webhook_secret) or saved.webhook_secret,
        client_id=settings.client_id or saved.client_id,
        client_secret=_reveal(settings.client_secret) or saved.client_secret,
    )


def save_credentials(settings: Settings, credentials: Credentials) -> None:
    # A temporary file is readable by its owner alone, and the rename is atomic.
    with tempfile.NamedTemporaryFile("w", dir=settings.folder(), delete=False) as file:
        json.dump(asdict(credentials), file)
    Path(file.name).replace(settings.data_dir / FILE_NAME)


def _reveal(secret: SecretStr | None) -> str:
    return secret.get_secret_value() if secret else ""
