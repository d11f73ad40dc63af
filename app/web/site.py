"""What every request of one server process shares."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from flask import current_app

from experiments.admission import Admission
from experiments.database import Database
from experiments.router import Router
from experiments.study import Study, load_study


@dataclass(frozen=True)
class Site:
    study: Study
    database: Database
    admission: Admission
    router: Router

    @classmethod
    def open(cls, folder: Path) -> Self:
        study, rng = load_study(folder), np.random.default_rng()
        database = Database(folder)
        router = Router(database, 60 * study.settings.lease_minutes, rng)
        return cls(study, database, Admission(study, database, rng), router)


def site() -> Site:
    return current_app.extensions["site"]
