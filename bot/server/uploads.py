"""Large request bodies. A signature can only be checked at the end, so anyone can send 25 MB."""

import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wsgi import get_content_length, get_path_info

from bot.addresses import WEBHOOK_PATH
from bot.webhook import MAX_BODY_BYTES

SMALL_BODY_BYTES = 512 * 1024
LARGE_BODIES_IN_MEMORY = 2
_CHUNK_BYTES = 64 * 1024


def spooling(app: WSGIApplication) -> WSGIApplication:
    """Large deliveries arrive on disk, however slowly, and only then take turns in memory."""
    # Always the same threads, as the C library keeps what each thread has freed.
    turns = ThreadPoolExecutor(LARGE_BODIES_IN_MEMORY)

    def spooled(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        declared = get_content_length(environ)
        # What is declared too large is refused unread.
        may_be_large = declared is None or SMALL_BODY_BYTES < declared <= MAX_BODY_BYTES
        if not may_be_large or not get_path_info(environ).endswith(WEBHOOK_PATH):
            return app(environ, start_response)
        with tempfile.SpooledTemporaryFile(SMALL_BODY_BYTES) as body:
            while body.tell() <= MAX_BODY_BYTES and (chunk := environ["wsgi.input"].read(_CHUNK_BYTES)):
                body.write(chunk)
            is_small = body.tell() <= SMALL_BODY_BYTES
            body.seek(0)
            environ["wsgi.input"] = body
            if is_small:
                return app(environ, start_response)
            return turns.submit(app, environ, start_response).result()

    return spooled
