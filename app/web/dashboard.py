"""The researcher's view of a running study."""

import io
import logging
import shutil
import tempfile
import time
from collections import Counter
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
from flask import Blueprint, abort, flash, redirect, render_template, request, send_file, url_for
from PIL import Image, ImageOps
from werkzeug import Response

from viewchain.app.web.login import PREFIX, guard
from viewchain.app.web.site import site
from viewchain.experiments import money
from viewchain.experiments.database.connection import DatabaseUnavailableError
from viewchain.experiments.database.fingerprints import digest
from viewchain.experiments.database.tables import Cohort
from viewchain.experiments.people.roster import Session, find_person, roster
from viewchain.experiments.recruitment import gates
from viewchain.experiments.recruitment.gates import Door, get_gate
from viewchain.experiments.recruitment.offers import get_offer
from viewchain.experiments.recruitment.places import places_held
from viewchain.experiments.recruitment.sizing import most_it_can_cost
from viewchain.experiments.routing import exclusion
from viewchain.experiments.routing.progress import newest_payloads, progress
from viewchain.experiments.running.export import export_every_design
from viewchain.experiments.tasks import TASKS
from viewchain.models import InputError, ViewModel, kernel, positions
from viewchain.models.projection import pixel_points, project
from viewchain.models.rotations import FACES

blueprint = Blueprint("dashboard", __name__, url_prefix=PREFIX)
blueprint.before_request(guard)

_PAGE_SIZE = 50
_MAP_WIDTH = 120
_NEWEST, _MOST_POINTS = 3, 3000  # responses a chain, and in all, in the live KDE
_FILTERS = {
    "all": lambda session: True,
    "flagged": lambda session: session.flags,
    "commented": lambda session: session.row.closing,
    "working": lambda session: session.state == "working",
    "excluded": lambda session: session.row.excluded_reason,
}
_log = logging.getLogger("viewchain")


@blueprint.context_processor
def _common() -> dict[str, Any]:
    settings = site().study.settings
    return {"title": settings.title, "currency": settings.currency}


@blueprint.errorhandler(InputError)
def _say(error: InputError) -> Response | tuple[str, int]:
    if isinstance(error, DatabaseUnavailableError):  # The overview might fail in its turn.
        _log.error("%s", error)
        return render_template("dashboard/unavailable.html"), 503
    flash(str(error))
    return redirect(url_for(".overview"))


@blueprint.get("", strict_slashes=False)
def overview() -> str:
    with site().database.read() as connection:
        batches, sessions = progress(connection), roster(connection)
        tasks: dict[str, dict[str, Any]] = {}
        for name in TASKS:
            gate = get_gate(connection, name)
            cohort = Cohort.LIVE if gate.offer_id else Cohort.PILOT
            own = [each for each in batches if each.batch.task.name == name]
            people = [
                s for s in sessions if s.batch.task.name == name and s.batch.provenance == "human"
            ]
            tasks[name] = {
                "gate": gate,
                "batches": sorted(
                    own, key=lambda each: (each.batch.cohort != cohort, each.batch.object)
                ),
                "states": Counter(
                    s.state for s in people if s.batch.cohort is cohort and not s.row.withdrawn_at
                ),
                "cost": {c: _cost([s for s in people if s.batch.cohort is c]) for c in Cohort},
            }
            if gate.offer_id:
                tasks[name]["places"] = places_held(connection, name, cohort, time.time())
                task = next(each.batch.task for each in own if each.batch.cohort is cohort)
                offer = get_offer(connection, gate.offer_id)
                tasks[name]["most"] = most_it_can_cost(connection, task, offer, gate.cap)
    faces = {name: tuple(map(float, project(np.array(at)))) for name, at in FACES.items()}
    cohorts = [c for c in reversed(Cohort) if any(s.batch.cohort is c for s in sessions)]
    left_out = [s.row.id for s in sessions if s.row.excluded_reason or s.row.withdrawn_at]
    return render_template(
        "dashboard/overview.html",
        tasks=tasks,
        faces=faces,
        cohorts=cohorts,
        left_out=digest(str(left_out))[:8],
    )


@blueprint.post(f"/tasks/<any({', '.join(TASKS)}):task>/<any({', '.join(Door)}):door>")
def set_door(task: str, door: str) -> Response:
    with site().database.write() as connection:
        gates.set_door(connection, task, Door(door))
    _log.info("%s is now %s", task, door)
    return redirect(url_for(".overview"))


@blueprint.get("/batches/<int(max=2000000000):batch_id>/kde.png")
def kde(batch_id: int) -> Response:
    """Where the chains now are, from white for nowhere to blue for the densest place."""
    with site().database.read() as connection:
        views = [payload["view"] for payload in newest_payloads(connection, batch_id, _NEWEST)]
    points = positions(np.reshape(views[:: len(views) // _MOST_POINTS + 1], (-1, 4))).astype("f4")
    rows = np.split(pixel_points(_MAP_WIDTH).astype("f4"), _MAP_WIDTH // 2)
    density = np.array([kernel(row, points, ViewModel.kde_variance).sum(axis=1) for row in rows])
    gray = Image.fromarray((255 * density / max(density.max(), 1)).astype(np.uint8))
    content = io.BytesIO()
    ImageOps.colorize(gray, "#eef2f9", "#16346b", mid="#5f8fd9").save(content, "png")
    # The address changes as responses come in or are left out, so the browser may keep it.
    return Response(
        content.getvalue(), mimetype="image/png", headers={"Cache-Control": "private, max-age=600"}
    )


@blueprint.get("/people")
def people() -> str:
    shown, wanted = request.args.get("show", "all"), request.args.get("find", "").strip().casefold()
    with site().database.read() as connection:
        sessions = roster(connection)[::-1]
    sessions.sort(key=lambda session: session.batch.provenance != "human")
    matching = [
        session
        for session in filter(_FILTERS.get(shown) or abort(404), sessions)
        if wanted in f"{session.row.pseudonym} {session.row.code}".casefold()
        or wanted == (session.row.recruiter_id or "").casefold()
    ]
    pages = max(1, -(-len(matching) // _PAGE_SIZE))
    page = min(max(request.args.get("page", 1, int), 1), pages)
    return render_template(
        "dashboard/people.html",
        sessions=matching[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE],
        total=len(matching),
        page=page,
        pages=pages,
        filters=_FILTERS,
        shown=shown,
    )


@blueprint.get("/people/<pseudonym>")
def person(pseudonym: str) -> str:
    with site().database.read() as connection:
        found = find_person(connection, pseudonym)
        sessions = [session for session in roster(connection) if session.row.person_id == found.id]
        cost = exclusion.regrowth_cost(connection, [found.id])
    return render_template("dashboard/person.html", person=found, sessions=sessions, cost=cost)


@blueprint.post("/people/<pseudonym>")
def change_exclusion(pseudonym: str) -> Response:
    with site().database.write() as connection:
        found, action = find_person(connection, pseudonym), request.form["action"]
        if action == "include":
            exclusion.include(connection, [found.id])
        elif action == "regrow" and "confirmed" not in request.form:
            flash("Nothing was cut. Tick the box first, since it cannot be undone.")
        else:
            reason = request.form.get("reason", found.excluded_reason or "").replace("\0", "")
            exclusion.exclude(connection, [found.id], reason, regrow=action == "regrow")
    _log.info("%s: %.20r", found.pseudonym, action)
    return redirect(url_for(".person", pseudonym=found.pseudonym))


@blueprint.get(f"/export/<any({', '.join(Cohort)}):cohort>.zip")
def download(cohort: str) -> Response:
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "data")
        export_every_design(site().database, data, Cohort(cohort))
        archive = Path(shutil.make_archive(str(data), "zip", data))
        content = io.BytesIO(archive.read_bytes())
    return send_file(content, as_attachment=True, download_name=f"{cohort}.zip")


def _cost(sessions: list[Session]) -> Decimal:
    return money.nearest_cent(sum((session.cost for session in sessions), Decimal(0)))
