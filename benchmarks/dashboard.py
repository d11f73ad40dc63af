"""The dashboard's pages on a study of eight objects, at a tenth of its 80,000 responses and at all.

Run it as ``python -m benchmarks.dashboard``. Filling the study takes a few minutes.
"""

import secrets
import statistics
import tempfile
import timeit
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from app.cli.common import print_table
from app.web import create_app
from app.web.site import Site
from experiments.admission import Entry, digest
from experiments.bots import Bot
from experiments.database import set_fact
from experiments.launch import open_pilot
from experiments.progress import progress
from experiments.refusals import Refused
from experiments.storage import open_database
from experiments.study import BUILT_IN, create_study

PAGES = {"Progress": "", "Participants": "/people", "One KDE": "/batches/1/kde.png"}


def take_part(site: Site, rng: np.random.Generator) -> None:
    token, bot = secrets.token_hex(16), Bot.draw(rng)
    site.admission.join(Entry(task="memory", browser=token), token)
    task, state = site.router.resume(token, "a")[0].task, site.router.assign(token, "a")
    while trial := state.get("trial"):
        response = task.simulate(bot, trial["stimulus"])
        state = site.router.answer(token, "a", trial["number"], response)["next"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        study = create_study(Path(folder), [path.stem for path in BUILT_IN.glob("*.ply")])
        rng = np.random.default_rng(0)
        site = Site.open(study, open_pilot(study, open_database(study), rng))
        with site.database.write() as connection:
            set_fact(connection, "password", "unusable")
        client = create_app(site).test_client()
        with client.session_transaction("/dashboard") as session:
            session["_user_id"] = digest("unusable")

        def milliseconds(path: str) -> float:
            get = partial(client.get, f"/dashboard{path}")
            if get().status_code != 200:
                raise RuntimeError(f"{path} did not load")
            return 1000 * statistics.median(timeit.repeat(get, number=1, repeat=9))

        for _ in range(80):
            take_part(site, rng)
        tenth = {name: milliseconds(path) for name, path in PAGES.items()}
        with suppress(Refused):
            while True:
                take_part(site, rng)
        full = {name: milliseconds(path) for name, path in PAGES.items()}
        with site.database.read() as connection:
            print(f"All: {sum(each.answered for each in progress(connection)):,} answers")
    print_table(
        ("Page", "A tenth, ms", "All, ms", "Ratio"),
        ((n, f"{tenth[n]:.0f}", f"{full[n]:.0f}", f"{full[n] / tenth[n]:.1f}") for n in PAGES),
    )


if __name__ == "__main__":
    main()
