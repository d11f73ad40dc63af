"""What every request of one server process shares."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from flask import current_app

from viewchain.experiments.database.connection import Database
from viewchain.experiments.design.study import Study
from viewchain.experiments.session.admission import Admission
from viewchain.experiments.session.pilot import Pilot
from viewchain.experiments.session.router import Router
from viewchain.experiments.store.opening import Store, open_store

_PATIENCE_S = 4  # with a locked database. Pages try again, so a request need not wait long.


@dataclass(frozen=True)
class Site:
    study: Study
    store: Store
    admission: Admission
    router: Router

    @property
    def database(self) -> Database:
        return self.store.database

    @classmethod
    def open(cls, study: Study, pilot: Pilot) -> Self:
        store = open_store(study.folder, patience_s=_PATIENCE_S)
        database, rng = store.database, np.random.default_rng()
        lease_s = 60 * study.settings.lease_minutes
        return cls(
            study,
            store,
            Admission(database, pilot, lease_s, rng),
            Router(database, lease_s, rng),
        )


def site() -> Site:
    return current_app.extensions["site"]
