"""A scripted OpenAI-compatible server on the loopback interface."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from typing import NamedTuple


class Raw(NamedTuple):
    status: int
    body: dict
    headers: tuple = (("retry-after-ms", "1"),)


def completion(text, finish_reason="stop"):
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return Raw(200, {"id": "1", "object": "chat.completion", "created": 0, "model": "m", "choices": [choice]})


def failure(status, message="no", **fields):
    return Raw(status, {"error": {"message": message, **fields}})


@contextmanager
def serving(answer, read=json.loads):
    """`answer` maps the quoted data of a request to a text or a `Raw`. A test may replace it."""
    state = SimpleNamespace(answer=answer, requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            data = read(body["messages"][-1]["content"])
            state.requests.append(SimpleNamespace(body=body, data=data, headers=self.headers))
            reply = state.answer(data)
            reply = reply if isinstance(reply, Raw) else completion(reply)
            self.send_response(reply.status)
            for name, value in (*reply.headers, ("content-type", "application/json")):
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(reply.body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        state.url = f"http://127.0.0.1:{server.server_port}/v1"
        state.options = ["--judge-url", state.url, "--judge-model", "referee"]
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield state
        finally:
            server.shutdown()
