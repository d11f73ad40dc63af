"""A model behind an OpenAI-compatible chat endpoint."""

import base64
import json
import logging
import os
import re
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from typing import Any

import openai

from viewchain.experiments.files.names import fold
from viewchain.models import InputError
from viewchain.simulations.learners.base import Answer, Hear, Question
from viewchain.simulations.learners.connection import Connection

_TRANSPORT_RETRIES = 8  # after a 429, a 5xx or a timeout; the client backs off between them
_NO_KEY = "none"
_KEPT_CHARACTERS = 2000
_ADDRESS = re.compile(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[\w./~%-]*)?", re.ASCII)
_log = logging.getLogger("viewchain")


class Endpoint:
    provenance, remote = "model-labelled", True

    def __init__(self, model: str, connection: Connection):
        self.name, self._model, self._connection = f"openai:{model}", model, connection
        url = connection.base_url or os.environ.get("OPENAI_BASE_URL") or None
        if url and not _ADDRESS.fullmatch(url):
            raise InputError(
                "the endpoint's address must look like http://127.0.0.1:8080/v1, with no password "
                "or query; a key goes in the variable that --key-env names"
            )
        if {"model", "messages", "stream"} & set(connection.request):
            raise InputError("--request cannot set the model, the messages or streaming")
        self._key = _key(connection, needed=not url)
        self._client = openai.OpenAI(
            api_key=self._key or _NO_KEY,
            base_url=url,
            timeout=connection.timeout_s,
            max_retries=_TRANSPORT_RETRIES,
        )
        self._url = str(self._client.base_url).rstrip("/")
        request = self._scrubbed(json.dumps(connection.request, sort_keys=True))
        self.identity = f"{self.name} at {self._url} with {request}"

    def answer(self, questions: Sequence[Question], hear: Hear) -> None:
        def ask(index: int) -> None:
            hear(index, self._ask(questions[index]))

        pool = ThreadPoolExecutor(self._connection.concurrency)
        calls: list[Future[None]] = []
        try:
            calls += (pool.submit(ask, n) for n in range(len(questions)))
            for call in as_completed(calls):
                call.result()
        finally:  # Calls that have left are paid for, so their answers are waited for.
            if not all(call.done() for call in calls):
                _log.warning("Waiting for the calls in flight, whose answers would else be lost")
            pool.shutdown(cancel_futures=True)

    def _ask(self, question: Question) -> Answer:
        schema = {
            "type": "object",
            "properties": {"label": {"type": "string", "enum": list(question.labels)}},
            "required": ["label"],
            "additionalProperties": False,
        }
        fields = {
            "temperature": 0,
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
            **self._connection.request,
        }
        try:
            reply = self._client.chat.completions.create(
                model=self._model,
                messages=[{"role": "user", "content": _content(question)}],
                extra_body={name: value for name, value in fields.items() if value is not None},
            )
            message = reply.choices[0].message
            said = self._scrubbed(str(message.content or message.refusal or ""))
        except (openai.APIError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise InputError(self._explain(error)) from None
        return Answer(_label(said, question.labels), said[:_KEPT_CHARACTERS])

    def _explain(self, error: Exception) -> str:
        if isinstance(error, openai.AuthenticationError):
            remedy = "Put its key in a variable, and name that with --key-env"
        elif isinstance(error, openai.BadRequestError):
            remedy = """To leave out a field that it refuses: --request '{"temperature": null}'"""
        elif isinstance(error, openai.RateLimitError | openai.APITimeoutError):
            remedy = "Lower --concurrency, or raise --timeout"
        else:
            remedy = "Check the model's name, and that --base-url is right; most end in /v1"
        return (
            f"{self._url} gave no answer for {self._model}: {self._scrubbed(str(error)):.400}\n"
            f"{remedy}. The answers so far are kept, and the same command goes on from them."
        )

    def _scrubbed(self, text: str) -> str:
        """Servers quote keys. A very short one is a placeholder, and may be part of a label."""
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _key(connection: Connection, needed: bool) -> str:
    """OPENAI_API_KEY goes with OPENAI_BASE_URL or to OpenAI, never unasked to another address."""
    variable = connection.key_env or (None if connection.base_url else "OPENAI_API_KEY")
    key = os.environ.get(variable or "", "").strip()
    if not key and (needed or connection.key_env):
        # Its value is not repeated, since it may be the key itself.
        which = "the variable that --key-env names" if connection.key_env else variable
        raise InputError(f"{which} is not set; put the endpoint's key in it")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"the key in {variable} has a character that no key has; copy it again")
    return key


def _content(question: Question) -> Any:
    if question.is_text:
        return "".join(map(str, question.prompt))
    return [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {
            "type": "image_url",
            "image_url": {"url": f"data:image/png;base64,{base64.b64encode(part.png()).decode()}"},
        }
        for part in question.prompt
    ]


def _label(said: str, labels: Sequence[str]) -> str | None:
    """The label in the JSON that was asked for, or alone. One inside a sentence does not count."""
    said = said.strip().removeprefix("```json").strip("`")
    try:
        said = str(json.loads(said)["label"])
    except (ValueError, LookupError, TypeError):
        said = said.strip("\"'*.! \n")
    return next((label for label in labels if fold(label) == fold(said)), None)
