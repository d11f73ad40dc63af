"""The pages that participants open, and the meshes that those load."""

import gzip
from functools import lru_cache

from flask import Blueprint, Response, abort, render_template, request

from app.web.site import site
from app.web.wording import markdown
from experiments.batches import get_mesh
from experiments.database import Database
from experiments.refusals import Refused
from experiments.tasks import TASKS

blueprint = Blueprint("pages", __name__)


@blueprint.get("/")
def index() -> str:
    return render_template("index.html", study=site().study, tasks=TASKS)


@blueprint.get(f"/<any({', '.join(TASKS)}):task>", strict_slashes=False)
def task_page(task: str) -> str:
    study, object_name, closed = site().study, request.args.get("object"), None
    try:
        site().admission.check(task, object_name)
    except Refused as refusal:
        if refusal.reason == "missing":
            abort(404, str(refusal))
        closed = refusal.reason
    config = {"task": task, "object": object_name, "closed": closed, "text": study.text}
    return render_template("task.html", study=study, consent=markdown(study.consent), config=config)


@blueprint.get("/meshes/<sha256>.ply")
def mesh(sha256: str) -> Response:
    content = _compressed_mesh(site().database, sha256)
    headers = {"Cache-Control": "max-age=31536000, immutable", "Content-Encoding": "gzip"}
    return Response(content, mimetype="application/octet-stream", headers=headers)


@lru_cache(maxsize=64)
def _compressed_mesh(database: Database, sha256: str) -> bytes:
    with database.read() as connection:
        return gzip.compress(get_mesh(connection, sha256) or abort(404), 6)
