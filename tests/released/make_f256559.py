"""Makes the archives beside this file: live, partly paid studies as the release f256559 left them.

Their participants are simulated. Run it from a checkout of that release, with an empty PostgreSQL
database in DATABASE_URL for the second archive:

    PYTHONPATH=. python make_f256559.py prolific OUT.zip
"""

import contextlib
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import trimesh

from app.cli import main
from tests.experiments.lab import PROLIFIC, Lab, prolific_ids

SONA = {
    "recruiter": "sona",
    **{task: {"completion_url": "https://x.test/?credit_token=t"} for task in ("memory", "naming")},
    "canonical": {"completion_url": "https://x.test/?credit_token=t"},
}


def run(*arguments):
    with contextlib.redirect_stdout(io.StringIO()) as said, contextlib.suppress(SystemExit):
        main([str(argument) for argument in arguments])
    return said.getvalue()


def make(recruiter, root):
    def link(number):
        return {"survey_code": str(41000 + number)} if recruiter == "sona" else prolific_ids(number)

    def answer(person, *errors):
        for error in errors:
            trial = person.trial()
            lab.now += 12
            person.answer(trial, error)
        return person

    prolific = PROLIFIC | {"canonical": {"completion_code": "CANON1"}}
    lab = Lab(
        folder := root / "study",
        objects=(),
        memory={"chains": 6, "iterations": 5, "trials_per_participant": 4, "practice_trials": 1},
        naming={"views": 4, "names_per_view": 2},
        canonical={"responses": 3},
        words={"responses": 2},
        recruitment=SONA if recruiter == "sona" else prolific,
    )
    trimesh.creation.cone(1, 3, 3).export(root / "wedge.stl")
    run("add-object", folder, root / "wedge.stl")
    (folder / "objects/wedge.png").unlink()
    lab.restart()
    lab.now -= 30 * 86400
    lab.join(bot=True).work()
    lab.launch("memory", "naming", "canonical")
    run("password", folder)

    first = answer(lab.join(**link(1)), 0, 9, 9)
    leaver = answer(lab.join(**link(2)), 0, 5, 5, 5, 5)
    leaver.complete({"comments": "words-of-the-leaver"})
    run("backup", folder)
    answer(first, 9, 9)
    answer(lab.join(**link(3)), 0, 18)  # drops out
    lab.now += 400
    run("payments", folder, "--write")
    run("payments", folder, "--paid", next(folder.glob("payouts/*.csv")).stem)
    run("exclude", folder, leaver.session.row.pseudonym, "--reason", "reason-for-the-leaver")
    leavers_claim = leaver.session.row.claim
    run("withdraw", folder, leaver.session.row.pseudonym, "--yes")

    answer(lab.join(**link(4)), 0, 0, 0, 90, 0).complete({"comments": "Fun."})
    midway = answer(lab.join(**link(5)), 0, 9)
    lab.join("naming", **link(6)).work()
    lab.join("canonical", **link(7)).work()
    rested = lab.join("canonical", **link(8))
    trial = rested.trial()
    lab.now += 400
    rested.send(trial, {"view": [0.0, 0.0, 0.0, 1.0], "response_ms": 9000, "input": "mouse"})

    run("export", folder, "--out", root / "data")
    notes = {
        "password": run("password", folder).split()[-1],
        "payments": run("payments", folder, "--all"),
        "midway_token": midway.token,
        "leavers_claim": leavers_claim,
    }
    (root / "notes.json").write_text(json.dumps(notes, indent=1))
    (root / "wedge.stl").unlink()
    if url := os.environ.get("DATABASE_URL"):
        dump = subprocess.check_output(["pg_dump", "--inserts", "--no-owner", url], text=True)
        (root / "database.sql").write_text(re.sub(r"(?m)^(\\|--).*\n", "", dump))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(sys.argv[1], Path(scratch))
        shutil.make_archive(sys.argv[2].removesuffix(".zip"), "zip", scratch)
