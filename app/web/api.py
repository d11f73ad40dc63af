"""The JSON interface that pages and bots share. Every request is safe to repeat.

A participant is known by a bearer token, not a cookie, so no other site can act for them.
"""

import logging
from typing import Any, Literal, TypeVar

from flask import Blueprint, request, url_for
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from viewchain.app.web.site import site
from viewchain.app.web.wording import markdown
from viewchain.experiments.design.wording import task_text
from viewchain.experiments.refusals import Refused
from viewchain.experiments.session import completion
from viewchain.experiments.session.admission import Entry
from viewchain.experiments.tasks import Json

blueprint = Blueprint("api", __name__, url_prefix="/api")

_log = logging.getLogger("viewchain")
_STATUS = {"invalid": 422, "bad_link": 422, "unknown": 401, "missing": 404}


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Page(_Body):
    page: str = Field(pattern=r"^[\w-]{1,64}$")


class _Answer(_Page):
    response: dict[str, Any]


class _Interruption(_Body):
    reason: Literal["hidden", "closed", "display"]


class _Closing(_Body):
    answers: dict[str, str] | None = None


B = TypeVar("B", bound=BaseModel)


def _body(shape: type[B]) -> B:
    try:
        return shape.model_validate_json(request.get_data())
    except ValidationError as error:
        raise Refused("invalid", str(error)) from None


def _token() -> str:
    token = request.authorization and request.authorization.token
    if not token or len(token) < 32:
        raise Refused("unknown", "send a random bearer token of at least 32 characters")
    return token


@blueprint.errorhandler(Refused)
def refuse(refusal: Refused) -> tuple[Json, int]:
    if refusal.reason in ("invalid", "bad_link"):
        _log.warning("Refused %s as %s", request.url_rule, refusal.reason)
    return {"refused": refusal.reason, "detail": str(refusal)}, _STATUS.get(refusal.reason, 409)


@blueprint.post("/check")
def check() -> Json:
    return {"returning": site().admission.check(_body(Entry))}


@blueprint.post("/join")
def join() -> Json:
    site().admission.join(_body(Entry), _token())
    return {}


@blueprint.post("/resume")
def resume() -> Json:
    batch, setup, progress = site().router.resume(_token(), _body(_Page).page)
    with site().router.visit(_token()) as visit:
        payment_code = completion.payment_code(visit)
        is_paid = completion.is_paid(visit)
    design, task = batch.design, batch.task
    # A later release of the task may have texts that the stored design lacks.
    text = task_text(type(task), task.kind or site().study.kind) | design.text
    camera = {"distance": design.display.distance, "focal_length": design.display.focal_length}
    return {
        "settings": task.model_dump(mode="json"),
        "stimulus": task.kind and task.kind.for_page(),
        "display": design.display.model_dump() | camera,
        "currency": design.currency,
        "mesh": design.mesh and url_for("pages.mesh", sha256=design.mesh),
        "text": text,
        "instructions": markdown(design.instructions(text)),
        "lease_ms": 60_000 * site().study.settings.lease_minutes,
        "resumable": task.resumable,
        "setup": setup,
        "progress": progress,
        "payment_code": payment_code,
        "is_paid": is_paid,
    }


@blueprint.post("/trials")
def assign() -> Json:
    return site().router.assign(_token(), _body(_Page).page)


@blueprint.post("/trials/<int:number>/answer")
def answer(number: int) -> Json:
    body = _body(_Answer)
    return site().router.answer(_token(), body.page, number, body.response)


@blueprint.post("/trials/<int:number>/interrupt")
def interrupt(number: int) -> Json:
    return site().router.interrupt(_token(), number, _body(_Interruption).reason)


@blueprint.post("/trials/<int:number>/renew")
def renew(number: int) -> Json:
    site().router.renew(_token(), number)
    return {}


@blueprint.post("/complete")
def complete() -> Json:
    answers = _body(_Closing).answers
    with site().router.visit(_token()) as visit:
        reply = completion.complete(visit, answers)
    return reply | {"debrief": markdown(reply.get("debrief", ""))}
