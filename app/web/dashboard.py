"""The researcher's view of a running study."""

import io
import logging
import shutil
import tempfile
from pathlib import Path
from typing import Any

from flask import Blueprint, abort, flash, redirect, render_template, request, send_file, url_for
from werkzeug import Response

from viewchain.app.web.login import PREFIX, guard
from viewchain.app.web.site import site
from viewchain.experiments.database.connection import DatabaseUnavailableError
from viewchain.experiments.database.tables import Cohort
from viewchain.experiments.people.excluding import exclude_people, find_people, include_people
from viewchain.experiments.people.roster import find_person, roster
from viewchain.experiments.recruitment.gates import Door
from viewchain.experiments.routing import exclusion
from viewchain.experiments.routing.batches import find_batches
from viewchain.experiments.routing.progress import newest_payloads
from viewchain.experiments.running.doors import set_doors
from viewchain.experiments.running.export import export_every_design
from viewchain.experiments.running.overview import overview as study_overview
from viewchain.models import InputError

blueprint = Blueprint("dashboard", __name__, url_prefix=PREFIX)
blueprint.before_request(guard)

_PAGE_SIZE = 50
_NEWEST = 3  # responses a chain, in a batch's picture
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
    return render_template("dashboard/overview.html", overview=study_overview(site().store))


@blueprint.post(f"/tasks/<task>/<any({', '.join(Door)}):door>")
def set_door(task: str, door: str) -> Response:
    set_doors(site().store, Door(door), tasks=[task])
    _log.info("%s is now %s", task, door)
    return redirect(url_for(".overview"))


@blueprint.get("/batches/<int(max=2000000000):batch_id>/picture.png")
def picture(batch_id: int) -> Response:
    """Where a batch's chains now are, as its task draws that."""
    with site().database.read() as connection:
        batches = find_batches(connection, id=batch_id)
        payloads = newest_payloads(connection, batch_id, _NEWEST)
    if not (batches and batches[0].task.picture_caption):
        abort(404)
    content = io.BytesIO()
    batches[0].task.picture(payloads).save(content, "png")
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
    store, action = site().store, request.form["action"]
    chosen = find_people(store, [pseudonym])
    if action == "include":
        include_people(store, chosen)
    elif action == "regrow" and "confirmed" not in request.form:
        flash("Nothing was cut. Tick the box first, since it cannot be undone.")
    else:
        reason = request.form.get("reason", "").replace("\0", "")
        exclude_people(store, chosen, reason=reason, regrow=action == "regrow")
    (pseudonym,) = chosen.pseudonyms.values()
    _log.info("%s: %.20r", pseudonym, action)
    return redirect(url_for(".person", pseudonym=pseudonym))


@blueprint.get(f"/export/<any({', '.join(Cohort)}):cohort>.zip")
def download(cohort: str) -> Response:
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "data")
        export_every_design(site().database, data, Cohort(cohort))
        archive = Path(shutil.make_archive(str(data), "zip", data))
        content = io.BytesIO(archive.read_bytes())
    return send_file(content, as_attachment=True, download_name=f"{cohort}.zip")
