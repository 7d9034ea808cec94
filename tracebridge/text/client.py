"""One batch to a translation service over HTTP: retries, and a pause after it has failed."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from tracebridge.errors import TracebridgeError
from tracebridge.text.translators import Translator

if TYPE_CHECKING:
    import requests

# Seconds before each further attempt. A pull request is waiting, and the glossary is at hand.
WAITS = (0.5, 2.0)
LONGEST_WAIT = 5
PAUSE_AFTER_FAILURE = 60
PAUSE_AFTER_QUOTA = 3600


class Unavailable(TracebridgeError):
    """The service is of no use for now. The message may be shown in a check: it has no URL or key."""

    def __init__(self, problem: str, pause: float = PAUSE_AFTER_FAILURE) -> None:
        super().__init__(problem)
        self.pause = pause


class Refused(TracebridgeError):
    """The service would not take this batch, or did not answer it sentence for sentence."""


class Client:
    def __init__(
        self,
        translator: Translator,
        sleep: Callable[[float], None] = time.sleep,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.translator = translator
        self._sleep = sleep
        self._clock = clock
        self._failure: tuple[float, str] | None = None

    def translate(self, sentences: list[str], language: str) -> list[str]:
        """After a failure it fails at once for a while, so that events do not each wait for a timeout."""
        if self._failure and self._clock() < self._failure[0]:
            raise Unavailable(self._failure[1])
        try:
            return self._read(self._post(sentences, language), sentences)
        except Unavailable as error:
            self._failure = (self._clock() + error.pause, str(error))
            raise

    def check(self) -> str:
        """Translate a few harmless words. Refusing even those, the service is set up wrongly."""
        problem = ""
        # A self-hosted service may have only some languages.
        for sentence, language in (
            ("你好", "zh"),
            ("こんにちは", "ja"),
            ("안녕하세요", "ko"),
            ("Hallo", "de"),
        ):
            try:
                return self.translate([sentence], language)[0]
            except Refused as error:
                problem = f"{error}: check its key, model and languages"
        self._failure = (self._clock() + PAUSE_AFTER_FAILURE, problem)
        raise Unavailable(problem)

    def _post(self, sentences: list[str], language: str) -> "requests.Response":
        import requests

        service, waits = self.translator, list(WAITS)
        while True:
            asked = 0
            try:
                response = requests.post(
                    service.endpoint,
                    json=service.body(sentences, language),
                    headers=service.headers(),
                    timeout=(5, service.timeout),
                    # A redirect would take the text and the key to a host that the operator never named.
                    allow_redirects=False,
                )
            except requests.Timeout:
                # Not sent again: it may have been paid for, and the wait was long enough.
                raise Unavailable(f"{service.name} did not answer in time") from None
            except requests.RequestException:
                problem = f"{service.name} could not be reached"
            else:
                status = response.status_code
                if service.quota_spent(status, response.text):
                    raise Unavailable(f"{service.name}'s quota is spent", PAUSE_AFTER_QUOTA)
                if status != 429 and status < 500:
                    return response
                problem = f"{service.name} is {'busy' if status in (429, 529) else 'failing'} (HTTP {status})"
                header = response.headers.get("Retry-After", "")
                asked = int(header[:6]) if header.isdecimal() else 0
            if not waits or asked > LONGEST_WAIT:
                raise Unavailable(problem, min(max(asked, PAUSE_AFTER_FAILURE), PAUSE_AFTER_QUOTA))
            self._sleep(max(asked, waits.pop(0)))

    def _read(self, response: "requests.Response", sentences: list[str]) -> list[str]:
        name, status = self.translator.name, response.status_code
        if status in (400, 413, 414, 422):
            raise Refused(f"{name} refused the request (HTTP {status})")
        if status in (401, 403):
            raise Unavailable(f"{name} refused the key, or its quota is spent (HTTP {status})")
        if status != 200:
            raise Unavailable(f"{name} is not at the address given (HTTP {status})")
        try:
            answers = self.translator.read(response.json())
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise Unavailable(f"{name} answered in a form that is not its API's") from None
        if len(answers) != len(sentences) or not all(isinstance(answer, str) for answer in answers):
            raise Refused(f"{name} did not answer sentence for sentence")
        return [_tidy(answer, sentence) for answer, sentence in zip(answers, sentences, strict=True)]


def _tidy(answer: str, sentence: str) -> str:
    """A reply is untrusted: one line of printable text, no longer than a translation can be."""
    line = " ".join(answer[: 100 + 8 * len(sentence)].split())
    return "".join(filter(str.isprintable, line))
