"""The pages that participants open, and the meshes that those load."""

import gzip
from functools import lru_cache

from flask import Blueprint, Response, abort, render_template

from viewchain.app.web.site import site
from viewchain.app.web.wording import markdown
from viewchain.experiments.database.connection import Database
from viewchain.experiments.design.recruiters import RECRUITERS
from viewchain.experiments.design.settings import MAX_ANSWER_CHARACTERS
from viewchain.experiments.recruitment.gates import tasks_in_use
from viewchain.experiments.recruitment.uptime import require_healthy
from viewchain.experiments.routing.batches import get_mesh
from viewchain.experiments.tasks import TASKS

blueprint = Blueprint("pages", __name__)


@blueprint.get("/")
def index() -> str:
    with site().database.read() as connection:
        tasks = tasks_in_use(connection)
    return render_template("index.html", title=site().study.settings.title, tasks=tasks)


@blueprint.get("/health")
def health() -> dict[str, str]:
    require_healthy(site().database, site().store.folder)
    return {"status": "ok"}


@blueprint.get(f"/<any({', '.join(TASKS)}):task>", strict_slashes=False)
def task_page(task: str) -> str:
    offer = site().admission.offer(task)
    return render_template(
        "task.html",
        title=offer.title,
        text=offer.text,
        language=offer.text["language"],
        consent=markdown(offer.consent),
        config={
            "task": task,
            "shows_object": TASKS[task].shows_object,
            "text": offer.text,
            "id_parameters": [name for name, _ in RECRUITERS[offer.recruiter].parameters],
            "longest_answer": MAX_ANSWER_CHARACTERS,
        },
    )


@blueprint.get("/meshes/<string(length=64):sha256>.ply")
def mesh(sha256: str) -> Response:
    content = _compressed_mesh(site().database, sha256)
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "gzip"}
    return Response(content, mimetype="application/octet-stream", headers=headers)


@lru_cache(maxsize=64)
def _compressed_mesh(database: Database, sha256: str) -> bytes:
    with database.read() as connection:
        return gzip.compress(get_mesh(connection, sha256) or abort(404), 6)
