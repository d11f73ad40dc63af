"""The pages that participants open, and the scripts and meshes that those load."""

import gzip
from functools import lru_cache

from flask import Blueprint, Response, abort, render_template, send_from_directory

from viewchain.app.web.site import site
from viewchain.app.web.wording import markdown
from viewchain.experiments.database.connection import Database
from viewchain.experiments.design.recruiters import RECRUITERS
from viewchain.experiments.design.settings import MAX_ANSWER_CHARACTERS
from viewchain.experiments.recruitment.gates import tasks_in_use
from viewchain.experiments.recruitment.uptime import require_healthy
from viewchain.experiments.routing.batches import get_mesh
from viewchain.experiments.tasks import Task

blueprint = Blueprint("pages", __name__)


@blueprint.get("/")
def index() -> str:
    with site().database.read() as connection:
        tasks = tasks_in_use(connection, site().study.tasks)
    return render_template("index.html", title=site().study.settings.title, tasks=tasks)


@blueprint.get("/health")
def health() -> dict[str, str]:
    require_healthy(site().database, site().store.folder)
    return {"status": "ok"}


@blueprint.get("/<task>", strict_slashes=False)
def task_page(task: str) -> str:
    hosted = _hosted(task)
    offer = site().admission.offer(task)
    return render_template(
        "task.html",
        title=offer.title,
        text=offer.text,
        language=offer.text["language"],
        consent=markdown(offer.consent),
        task=task,
        has_style=(hosted.folder() / "static" / "task.css").is_file(),
        config={
            "task": task,
            "stimulus": hosted.kind and hosted.kind.name,
            "text": offer.text,
            "id_parameters": [name for name, _ in RECRUITERS[offer.recruiter].parameters],
            "longest_answer": MAX_ANSWER_CHARACTERS,
        },
    )


@blueprint.get("/tasks/<task>/<path:file>")
def task_file(task: str, file: str) -> Response:
    """A task's script, its style, or anything else that they load."""
    return send_from_directory(_hosted(task).folder() / "static", file)


def _hosted(task: str) -> Task:
    return (site().study.tasks.get(task) or abort(404)).task


@blueprint.get("/meshes/<string(length=64):sha256>.ply")
def mesh(sha256: str) -> Response:
    content = _compressed_mesh(site().database, sha256)
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "gzip"}
    return Response(content, mimetype="application/octet-stream", headers=headers)


@lru_cache(maxsize=64)
def _compressed_mesh(database: Database, sha256: str) -> bytes:
    with database.read() as connection:
        return gzip.compress(get_mesh(connection, sha256) or abort(404), 6)
