"""A study full of simulated answers, written in bulk and not through the router."""

import time
from pathlib import Path

import numpy as np
from sqlalchemy import Connection, func, select

from benchmarks import planted
from viewchain.experiments.database import tables
from viewchain.experiments.design.creation import create_study
from viewchain.experiments.routing.batches import Batch
from viewchain.experiments.session.pilot import open_pilot
from viewchain.experiments.store.opening import open_store
from viewchain.experiments.tasks import Json
from viewchain.experiments.tasks.naming.task import WORDS

_TIMING = {"response_ms": 5000, "input": "simulated"}
_EXPOSURE = {"exposure_ms": 4000, "exposure_frames": 240, "blank_ms": 1000}


def fill_study(folder: Path, objects: list[str], chains: int, views: int, seed: int) -> None:
    study = create_study(folder, objects, memory={"chains": chains}, naming={"views": views})
    rng = np.random.default_rng(seed)
    with open_store(folder) as store:
        pilot = open_pilot(study, store.database, rng)
        with store.database.write() as connection:
            for batch in pilot.batches:
                if batch.provenance == "simulated" and batch.task.name in ("memory", "naming"):
                    payloads = (_memory if batch.task.name == "memory" else _naming)(batch, rng)
                    _store(connection, batch, pilot.offer_ids[batch.task.name], payloads)


def _memory(batch: Batch, rng: np.random.Generator) -> list[list[Json]]:
    """By chain and iteration."""
    views = planted.chains(
        planted.toward_views(planted.AXES, [0, 180]), rng, batch.task.chain_count
    ).views
    return [
        [{"view": view} for view in chain]
        for chain in views.reshape(batch.task.chain_count, -1, 4).tolist()
    ]


def _naming(batch: Batch, rng: np.random.Generator) -> list[list[Json]]:
    names = planted.names(planted.AXES, rng, views=batch.task.chain_count)
    words = WORDS[: len(names.words)]
    return [
        [
            {"view": view},
            *({"view": view, "word": word} for word in np.repeat(words, counts).tolist()),
        ]
        for view, counts in zip(names.views.tolist(), names.counts.astype(int), strict=True)
    ]


def _store(connection: Connection, batch: Batch, offer_id: int, payloads: list[list[Json]]) -> None:
    chains, now = tables.chains, time.time()
    own = select(chains.c.id).where(chains.c.batch_id == batch.id).order_by(chains.c.number)
    ids, each = connection.scalars(own).all(), min(batch.task.trials_per_participant, len(payloads))
    first_person, first_trial = (
        1 + (connection.scalar(select(func.max(table.c.id))) or 0)
        for table in (tables.people, tables.trials)
    )
    nodes = [
        {"chain_id": id_, "iteration": 0, "payload": chain[0], "trial_id": None}
        for id_, chain in zip(ids, payloads, strict=True)
    ]
    trials: list[Json] = []
    for iteration in range(1, batch.task.chain_length + 1):
        for id_, chain in zip(ids, payloads, strict=True):
            place, shown = {"chain_id": id_, "iteration": iteration}, chain[iteration - 1]["view"]
            person, number = divmod(len(trials), each)
            nodes.append(
                place | {"payload": chain[iteration], "trial_id": first_trial + len(trials)}
            )
            trials.append(
                place
                | {
                    "id": first_trial + len(trials),
                    "participant_id": first_person + person,
                    "number": number + 1,
                }
                | {
                    "stimulus": {"view": shown, "probe": shown},
                    "response": chain[iteration] | _TIMING | _EXPOSURE,
                }
            )
    people = range(first_person, trials[-1]["participant_id"] + 1)
    connection.execute(
        tables.people.insert().values(recruiter="link"),
        [{"id": n, "pseudonym": f"p{n}"} for n in people],
    )
    session = {
        "batch_id": batch.id,
        "offer_id": offer_id,
        "setup": {"words": WORDS},
        "outcome": "completed",
        "answered": each,
        "hits": each,
        "active_until": 0,
        **dict.fromkeys(("consented_at", "seen_at", "finished_at"), now),
    }
    connection.execute(
        tables.participants.insert(),
        [session | {"id": n, "person_id": n, "code": f"V{n}", "claim": str(n)} for n in people],
    )
    alike: Json = {
        "kind": "chain",
        "status": "accepted",
        "feedback": {"hit": True, "error_deg": 12.5},
    }
    alike |= dict.fromkeys(("assigned_at", "expires_at", "answered_at"), now)
    connection.execute(tables.trials.insert().values(alike), trials)
    connection.execute(tables.nodes.delete().where(tables.nodes.c.chain_id.in_(own)))
    connection.execute(tables.nodes.insert(), nodes)
    connection.execute(
        chains.update()
        .where(chains.c.batch_id == batch.id)
        .values(depth=chains.c.length, free=False)
    )
