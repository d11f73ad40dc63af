"""The JSON interface that pages and bots share. Every request is safe to repeat.

A participant is known by a bearer token, not a cookie, so no other site can act for them.
"""

from typing import Any, Literal, TypeVar

from flask import Blueprint, request, url_for
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from app.web.site import site
from app.web.wording import instructions
from experiments.refusals import Refused
from experiments.tasks import Json

blueprint = Blueprint("api", __name__, url_prefix="/api")

_STATUS = {"invalid": 422, "unknown": 401, "missing": 404}


class _Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Join(_Body):
    task: str
    object: str | None = None
    bot: bool = False


class _Page(_Body):
    page: str = Field(pattern=r"^[\w-]{1,64}$")


class _Answer(_Page):
    response: dict[str, Any]


class _Interruption(_Body):
    reason: Literal["hidden", "closed", "display"]


B = TypeVar("B", bound=_Body)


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
    return {"refused": refusal.reason, "detail": str(refusal)}, _STATUS.get(refusal.reason, 409)


@blueprint.post("/join")
def join() -> Json:
    body = _body(_Join)
    site().admission.join(body.task, _token(), body.object, body.bot)
    return {}


@blueprint.post("/resume")
def resume() -> Json:
    batch, setup, progress = site().router.resume(_token(), _body(_Page).page)
    display, study = batch.design.display, site().study
    camera = {"distance": display.distance, "focal_length": display.focal_length}
    return {
        "settings": batch.task.model_dump(mode="json"),
        "display": display.model_dump() | camera,
        "currency": batch.design.currency,
        "mesh": url_for("pages.mesh", sha256=batch.design.mesh),
        "instructions": instructions(study.text, batch),
        "lease_ms": 60_000 * study.settings.lease_minutes,
        "cohort": batch.cohort,
        "setup": setup,
        "progress": progress,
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
    site().router.interrupt(_token(), number, _body(_Interruption).reason)
    return {}


@blueprint.post("/trials/<int:number>/renew")
def renew(number: int) -> Json:
    site().router.renew(_token(), number)
    return {}
