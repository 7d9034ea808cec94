"""A stand-in for the four translation services, on loopback, that refuses what each documents refusing."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "secret-key"


class TranslationServer:
    """`english` maps sentences to their translations; `replies` are (status, body, headers) to give first."""

    def __init__(self):
        self.url = ""
        self.english = {}
        self.replies = []
        self.batches = []
        self.requests = 0
        self.refuses = lambda sentences, source: False

    def answer(self, path, headers, body):
        self.requests += 1
        if self.replies:
            return self.replies.pop(0)
        read = {
            "/translate": self._libre,
            "/v2/translate": self._deepl,
            "/language/translate/v2": self._google,
            "/v1/chat/completions": self._openai,
        }.get(path)
        if read is None:
            return 404, {}, {}
        authorised, valid, sentences, source, wrap = read(headers, json.loads(body))
        if not authorised:
            return {self._google: 400, self._openai: 401}.get(read, 403), {"error": "bad key"}, {}
        if not valid or len(body) > 100_000 or self.refuses(sentences, source):
            return 400, {"error": "refused"}, {}
        self.batches.append(sentences)
        return 200, wrap([self.english.get(sentence, "translated") for sentence in sentences]), {}

    def _libre(self, headers, body):
        valid = body["target"] == "en" and "source" in body
        return (
            body.get("api_key") == KEY,
            valid,
            body["q"],
            body.get("source"),
            lambda en: {"translatedText": en},
        )

    def _deepl(self, headers, body):
        authorised = headers["Authorization"] == f"DeepL-Auth-Key {KEY}"
        valid = body["target_lang"] == "EN-US" and len(body["text"]) <= 50

        def wrap(english):
            return {"translations": [{"text": text} for text in english]}

        return authorised, valid, body["text"], body.get("source_lang"), wrap

    def _google(self, headers, body):
        valid = body["target"] == "en" and body.get("format") == "text" and len(body["q"]) <= 128

        def wrap(english):
            return {"data": {"translations": [{"translatedText": text} for text in english]}}

        return headers["X-Goog-Api-Key"] == KEY, valid, body["q"], body.get("source"), wrap

    def _openai(self, headers, body):
        sentences = json.loads(body["messages"][-1]["content"].rpartition("\n")[2])

        def wrap(english):
            return chat(f"<think>[hm]</think>```json\n{json.dumps(english)}\n```")

        return (
            headers["Authorization"] == f"Bearer {KEY}",
            body.keys() == {"model", "messages"},
            sentences,
            None,
            wrap,
        )


def chat(content, finish_reason="stop"):
    return {"choices": [{"message": {"content": content}, "finish_reason": finish_reason}]}


@contextmanager
def translation_server():
    service = TranslationServer()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            status, reply, headers = service.answer(self.path, self.headers, body)
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        service.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield service
        finally:
            server.shutdown()
