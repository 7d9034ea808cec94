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

_GREETINGS = {"zh": "你好", "ja": "こんにちは", "ko": "안녕하세요", "de": "Guten Morgen"}


class Failure(TracebridgeError):
    """The message may be shown in a check: it has no URL or key. `paid` if the service may have charged."""

    def __init__(self, problem: str, *, paid: bool = False, pause: float = PAUSE_AFTER_FAILURE) -> None:
        super().__init__(problem)
        self.paid = paid
        self.pause = pause


class Unavailable(Failure):
    """The service is of no use for now."""


class Refused(Failure):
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
        # Until when and why a language is not tried, or with None any language.
        self._paused: dict[str | None, tuple[float, str]] = {}

    def ready(self, language: str) -> None:
        """Fails for a while after the service has, so that events do not each wait for a timeout."""
        for until, problem in filter(None, map(self._paused.get, (None, language))):
            if self._clock() < until:
                raise Unavailable(problem)

    def translate(self, sentences: list[str], language: str) -> list[str]:
        try:
            return self._read(self._post(sentences, language), sentences)
        except Unavailable as error:
            self._paused[None] = (self._clock() + error.pause, str(error))
            raise

    def check(self, language: str) -> None:
        """Send a greeting. If even that is refused, it is not a batch's size or content that is wrong."""
        try:
            self.translate([_GREETINGS.get(language, "Bonjour")], language)
        except Refused as error:
            problem = f"{error}: its key or model may be wrong, or it lacks the language {language}"
            self._paused[language] = (self._clock() + error.pause, problem)
            raise Unavailable(problem) from None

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
            except requests.ConnectTimeout:
                raise Unavailable(f"{service.name} could not be reached") from None
            except requests.Timeout:
                # Not sent again: it may have been paid for, and the wait was long enough.
                raise Unavailable(f"{service.name} did not answer in time", paid=True) from None
            except requests.RequestException:
                problem = f"{service.name} could not be reached"
            else:
                status = response.status_code
                if service.quota_spent(status, response.text):
                    raise Unavailable(f"{service.name}'s quota is spent", pause=PAUSE_AFTER_QUOTA)
                if status != 429 and status < 500:
                    return response
                problem = f"{service.name} is {'busy' if status in (429, 529) else 'failing'} (HTTP {status})"
                header = response.headers.get("Retry-After", "")
                asked = int(header[:6]) if header.isdecimal() else 0
            if not waits or asked > LONGEST_WAIT:
                raise Unavailable(problem, pause=min(max(asked, PAUSE_AFTER_FAILURE), PAUSE_AFTER_QUOTA))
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
            raise Refused(f"{name} did not answer sentence for sentence", paid=True)
        return [_tidy(answer, sentence) for answer, sentence in zip(answers, sentences, strict=True)]


def _tidy(answer: str, sentence: str) -> str:
    """A reply is untrusted: one line of printable text, no longer than a translation can be."""
    line = " ".join(answer[: 100 + 8 * len(sentence)].split())
    return "".join(filter(str.isprintable, line))
