"""How far each batch has come."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from viewchain.experiments.database.tables import (
    Cohort,
    chains,
    nodes,
    participants,
    people,
    trials,
)
from viewchain.experiments.routing.batches import Batch, find_batches
from viewchain.experiments.tasks import Json


@dataclass(frozen=True)
class Progress:
    batch: Batch
    depths: list[int]  # the number of chains at each depth, from 0 to complete
    erased: int = 0  # responses in the midst of chains, by people who withdrew
    participants: int = 0
    finished: int = 0
    answered: int = 0  # trials, practice aside
    hits: int = 0
    last_seen: float = 0

    @property
    def responses(self) -> int:
        """Those passed on, and not erased since."""
        return sum(depth * count for depth, count in enumerate(self.depths)) - self.erased

    @property
    def needed(self) -> int:
        """The responses that there will be in the end. Erased ones are not replaced."""
        return sum(self.depths) * self.batch.task.chain_length - self.erased

    @property
    def acceptance(self) -> str:
        return f"{self.hits / self.answered:.0%}" if self.answered else "-"


def progress(connection: Connection) -> list[Progress]:
    """Of each batch that is live or that anyone has joined, oldest first."""
    c, p = chains.c, participants.c
    depths: dict[int, dict[int, int]] = defaultdict(dict)
    erased = Counter[int]()
    by_depth = select(c.batch_id, c.depth, func.count(), func.sum(c.gaps))
    for batch_id, depth, count, gaps in connection.execute(by_depth.group_by(c.batch_id, c.depth)):
        depths[batch_id][depth] = count
        erased[batch_id] += gaps
    sums = func.count(), func.count(p.finished_at), func.sum(p.answered), func.sum(p.hits)
    by_batch = select(p.batch_id, *sums, func.max(p.seen_at)).group_by(p.batch_id)
    by_batch = by_batch.join(people).where(people.c.withdrawn_at.is_(None))
    joined = {row[0]: row[1:] for row in connection.execute(by_batch)}
    return [
        Progress(
            batch,
            [depths[batch.id].get(depth, 0) for depth in range(batch.task.chain_length + 1)],
            erased[batch.id],
            *joined.get(batch.id, ()),
        )
        for batch in find_batches(connection)
        if batch.id in joined or batch.cohort is Cohort.LIVE
    ]


def newest_payloads(connection: Connection, batch_id: int, per_chain: int) -> list[Json]:
    """The last few responses of each chain, apart from those of excluded people."""
    query = (
        select(nodes.c.payload)
        .select_from(chains.join(nodes).join(trials, trials.c.id == nodes.c.trial_id))
        .join(participants, participants.c.id == trials.c.participant_id)
        .join(people)
        .where(chains.c.batch_id == batch_id, nodes.c.iteration > chains.c.depth - per_chain)
        .where(nodes.c.failed_reason.is_(None), people.c.excluded_reason.is_(None))
    )
    return list(connection.scalars(query))
