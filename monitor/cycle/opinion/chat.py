"""Puts questions to an OpenAI-compatible chat API, several at once and under one deadline."""

import http.client
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field, replace
from threading import Event, Lock
from time import monotonic
from urllib.parse import urlsplit

from constraints.doubts import PROMPT, Answer, Doubt, read_answer
from monitor.config.fields import secret
from monitor.config.opinion import SecondOpinion
from monitor.config.site import SiteSettings
from monitor.cycle.crawl.http import Client, Reply
from monitor.system.errors import SamepageError
from monitor.system.fetch_errors import FetchError, StoppedError
from pages.message import Message, say, verbatim

LARGEST_REPLY = 256 << 10  # bytes; a model that reasons sends its thoughts along
SHORTEST_PAUSE, LONGEST_PAUSE = 30, 3600  # seconds without questions after a failure, whatever the server asks for

_PATH = "/chat/completions"
# These statuses refuse one question, as a content filter does, so the other questions are still asked.
_ABOUT_ONE_QUESTION = (400, 413, 422)
_ADVICE = {
    400: say("check model and parameters"),
    401: say("check the key that key_env names"),
    403: say("check the key that key_env names"),
    404: say("check url, which usually ends with /v1, and model"),
}


@dataclass
class Replies:
    """The result of asking some questions. It holds none of the server's own text, so that is never shown."""

    answers: dict[str, Answer | None] = field(default_factory=dict)  # by question id; None if none of the three words
    sent: int = 0  # questions that were sent, answered or not
    tokens: int = 0
    failure: Message | None = None  # why some questions have no answer
    pause: float = 0  # seconds for which the server should be left alone


class ChatModel:
    """Asks the configured model. A failure is returned in the replies, and never raised."""

    def __init__(self, settings: SecondOpinion, stopping: Event | None = None) -> None:
        self._settings, self._stopping = settings, stopping or Event()

    def ask(self, doubts: Sequence[Doubt], seconds: float) -> Replies:
        """Asks each question in a request of its own, starting them in order, and returns within `seconds`."""
        try:
            batch = _Batch(self._settings, self._stopping, monotonic() + seconds)
        except SamepageError as error:
            return Replies(failure=verbatim(str(error).rstrip(".")))
        # The threads are not waited for, since nothing can interrupt one that is looking up a host name.
        threads = ThreadPoolExecutor(self._settings.concurrency)
        finished, _ = wait([threads.submit(batch.ask, doubt) for doubt in doubts], seconds)
        threads.shutdown(wait=False, cancel_futures=True)
        replies = batch.close()
        for future in finished:
            future.result()
        if len(replies.answers) < len(doubts) and not replies.failure:
            allowed = format(self._settings.deadline.total_seconds(), "g")
            replies.failure = say("it did not answer everything within the deadline of {seconds} s", seconds=allowed)
            replies.pause = SHORTEST_PAUSE
        return replies


class _Batch:
    """Sends the requests of one call to `ChatModel.ask` from several threads, and collects their replies."""

    def __init__(self, settings: SecondOpinion, stopping: Event, deadline: float) -> None:
        self._settings, self._stopping, self._deadline = settings, stopping, deadline
        self._replies, self._lock = Replies(), Lock()
        address = urlsplit(settings.url)
        self._url = address._replace(path=address.path.rstrip("/").removesuffix(_PATH) + _PATH).geturl()
        self._headers = {"Content-Type": "application/json", "Accept": "application/json"}
        if settings.key_env:
            self._headers["Authorization"] = f"Bearer {secret(settings.key_env).strip()}"
        own = {"proxy_env": settings.proxy_env, "ca_file": settings.ca_file, "concurrency": settings.concurrency}
        self._client = Client(SiteSettings().model_copy(update={**own, "timeout": settings.deadline}), self._check_time)

    def ask(self, doubt: Doubt) -> None:
        """Asks one question, unless the server has failed or the time is up."""
        replies, reply = self._replies, None
        if replies.pause:
            return
        messages = [{"role": "system", "content": PROMPT}, {"role": "user", "content": doubt.text}]
        request = {**self._settings.parameters, "model": self._settings.model, "messages": messages, "stream": False}
        try:
            self._check_time()
            with self._lock:
                replies.sent += 1
            reply = self._client.get(self._url, self._headers, lambda _: LARGEST_REPLY, json.dumps(request).encode())
            answer, tokens = _read(reply)
        except StoppedError:
            return
        except FetchError as error:
            with self._lock:
                replies.failure = replies.failure or error.reason
                if not (reply and reply.status in _ABOUT_ONE_QUESTION):
                    wanted = (reply and reply.seconds_to_wait(1)) or 0
                    replies.pause = min(max(wanted, replies.pause, SHORTEST_PAUSE), LONGEST_PAUSE)
            return
        with self._lock:
            replies.answers[doubt.id] = answer
            replies.tokens += tokens

    def close(self) -> Replies:
        """Closes the connections and returns the replies so far. A reply that comes later is lost."""
        self._client.close()
        with self._lock:
            return replace(self._replies, answers=dict(self._replies.answers))

    def _check_time(self) -> None:
        if self._stopping.is_set() or monotonic() >= self._deadline:
            raise StoppedError


def _read(reply: Reply) -> tuple[Answer | None, int]:
    """Gives the answer in a reply and the tokens that it took. Raises FetchError if the reply is no chat completion."""
    if reply.status != 200:
        status = f"{reply.status} {http.client.responses.get(reply.status, '')}".strip()
        refusal, advice = say("the server answers {status}", status=status), _ADVICE.get(reply.status)
        raise FetchError(say("{refusal}; {advice}", refusal=refusal, advice=advice) if advice else refusal)
    try:
        completion = json.loads(reply.body)
        content, usage = completion["choices"][0]["message"].get("content"), completion.get("usage")
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise FetchError(say("its reply is not a chat completion; check url, which usually ends with /v1")) from None
    tokens = usage.get("total_tokens") if isinstance(usage, dict) else 0
    answer = read_answer(content) if isinstance(content, str) else None
    return answer, tokens if isinstance(tokens, int) and tokens > 0 else 0
