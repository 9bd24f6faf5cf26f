"""A stand-in for a language model, behind a chat API on loopback."""

import json
import threading
from http.server import ThreadingHTTPServer

from constraints.doubts import Doubt
from monitor.cycle.opinion import answer_key
from tests.support.site import Request


class MockModel:
    """`answer` is given each question as an object. It returns the reply's text, or a function that takes the request.

    The exam is answered by its key, unless the model `is_weak`.
    """

    def __init__(self, answer=lambda _question: "stale"):
        self.answer, self.is_weak = answer, False
        self.questions, self.exam, self.requests = [], [], []
        self.closed = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), ChatRequest)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def table(self, extra=""):
        return f'[second_opinion]\nurl = "{self.url}"\nmodel = "mock"\n{extra}\n'

    def close(self):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()


class ChatRequest(Request):
    def do_POST(self):
        model, body = self.server.model, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model.requests.append((self.path, self.headers, body))
        text = body["messages"][-1]["content"]
        right = answer_key().get(Doubt(text))
        (model.exam if right else model.questions).append(json.loads(text))
        answer = right if right and not model.is_weak else model.answer(json.loads(text))
        if callable(answer):
            answer(self)
        else:
            completion = {"choices": [{"message": {"content": answer}}], "usage": {"total_tokens": 100}}
            self.reply(200, json.dumps(completion), {"Content-Type": "application/json"})
