"""What every request of one server process shares."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from flask import current_app

from experiments.admission import Admission
from experiments.database import Database
from experiments.launch import Pilot
from experiments.router import Router
from experiments.storage import open_database
from experiments.study import Study


@dataclass(frozen=True)
class Site:
    study: Study
    database: Database
    admission: Admission
    router: Router

    @classmethod
    def open(cls, study: Study, pilot: Pilot) -> Self:
        database, rng = open_database(study), np.random.default_rng()
        lease_s = 60 * study.settings.lease_minutes
        return cls(
            study,
            database,
            Admission(database, pilot, lease_s, rng),
            Router(database, lease_s, rng),
        )


def site() -> Site:
    return current_app.extensions["site"]
