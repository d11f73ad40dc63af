"""Simulated participants, who use the same HTTP interface as the browser."""

import secrets
import threading
import zlib
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

import numpy as np
import urllib3

from viewchain.experiments.tasks import Bot, Json
from viewchain.experiments.tasks.registry import task_class
from viewchain.experiments.tasks.responses import encode_json
from viewchain.models.errors import InputError

_WAIT_S = 0.5
Outcome = Literal["finished", "dropped out", "turned away"]


@dataclass(frozen=True)
class Habits:
    """How unreliable bots are."""

    dropout: float = 0.05  # the chance that one leaves before the end
    silent: float = 0  # the chance that a dropout's page does not tell the server
    repeats: float = 0.02  # the chance that a request is sent twice
    patience_s: float = 5  # how long one waits for a server that is down


class Client:
    """One participant's requests."""

    def __init__(self, url: str, repeat: Callable[[], bool] = lambda: False, patience_s: float = 0):
        self._url, self._repeat, self.token = url.rstrip("/"), repeat, secrets.token_hex(16)
        retries = urllib3.Retry(
            round(patience_s) + 4,
            allowed_methods=None,
            status_forcelist=(502, 503, 504),
            backoff_factor=0.1,
            backoff_max=1,
        )
        self._http = urllib3.PoolManager(retries=retries, timeout=60)

    def post(self, path: str, **body: object) -> Json:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        try:
            for _ in range(1 + self._repeat()):
                reply = self._http.request(
                    "POST", f"{self._url}/api/{path}", body=encode_json(body), headers=headers
                )
            answer = reply.json()
        except urllib3.exceptions.HTTPError:
            raise InputError(f"no answer from {self._url}; is `viewchain serve` running?") from None
        except ValueError:
            raise InputError(
                f"{self._url} did not answer as a viewchain server does (HTTP {reply.status})"
            ) from None
        if reply.status != 200 and answer.get("refused") not in ("busy", "full"):
            raise InputError(f"{self._url} refused a bot: {answer.get('detail')}")
        return answer

    def close(self) -> None:
        self._http.clear()


def run_bots(
    url: str,
    task: str,
    participants: int,
    concurrency: int = 4,
    seed: int = 0,
    habits: Habits | None = None,
    on_answer: Callable[[str, int, Json], None] = lambda token, trial, response: None,
) -> Counter[Outcome]:
    """Send bots until that many have come, or the study is full.

    ``on_answer`` hears of every answer that the server acknowledges.
    """
    if urlsplit(url).scheme not in ("http", "https"):
        raise InputError(f"{url!r} is not a server's address, such as http://127.0.0.1:8000")
    task = task_class(task.strip().lower()).name
    url = url.rstrip("/").removesuffix(f"/{task}")
    numbers, outcomes, stop = iter(range(participants)), list[Outcome](), threading.Event()

    def work() -> None:
        try:
            while not stop.is_set() and (number := next(numbers, None)) is not None:
                rng = np.random.default_rng([seed, zlib.crc32(task.encode()), number])
                outcome = _take_part(url, task, rng, habits or Habits(), stop, on_answer)
                outcomes.append(outcome)
                if outcome == "turned away":
                    return
        except BaseException:
            stop.set()
            raise

    with ThreadPoolExecutor(concurrency) as pool:
        try:
            for worker in [pool.submit(work) for _ in range(concurrency)]:
                worker.result()
        finally:
            stop.set()
    return Counter(outcomes)


def _take_part(
    url: str,
    task_name: str,
    rng: np.random.Generator,
    habits: Habits,
    stop: threading.Event,
    on_answer: Callable[[str, int, Json], None],
) -> Outcome:
    bot, page = Bot.draw(rng), "bot"
    client = Client(url, repeat=lambda: rng.random() < habits.repeats, patience_s=habits.patience_s)
    try:
        entry = {"task": task_name, "browser": client.token, "bot": True}
        while refusal := (
            client.post("check", **entry).get("refused")
            or client.post("join", **entry).get("refused")
        ):
            if refusal == "full" or stop.wait(_WAIT_S):
                return "turned away"
        task = task_class(task_name).model_validate(client.post("resume", page=page)["settings"])
        leaves_at = (
            rng.integers(task.trials_per_participant) if rng.random() < habits.dropout else -1
        )
        state = client.post("trials", page=page)
        while trial := state.get("trial"):
            if state["answered"] == leaves_at or stop.is_set():
                if rng.random() >= habits.silent:
                    client.post(f"trials/{trial['number']}/interrupt", reason="closed")
                return "dropped out"
            response = task.simulate(bot, trial["stimulus"])
            path = f"trials/{trial['number']}/answer"
            state = client.post(path, page=page, response=response)["next"]
            on_answer(client.token, trial["number"], response)
        return "finished"
    finally:
        client.close()
