"""Leaving people out of the analyses, by any name that a researcher knows them by."""

from collections.abc import Sequence
from dataclasses import dataclass

from viewchain.experiments.people.roster import find_person
from viewchain.experiments.routing import exclusion
from viewchain.experiments.store.opening import Store


@dataclass(frozen=True)
class Chosen:
    """Some people, and what it would cost to cut their responses out of their chains."""

    pseudonyms: dict[int, str]  # by the person's id
    cost: exclusion.Cost


def find_people(store: Store, who: Sequence[str]) -> Chosen:
    """Find people by their pseudonyms, recruiters' ids or codes."""
    with store.database.read() as connection:
        found = [find_person(connection, each) for each in who]
        pseudonyms = {person.id: person.pseudonym for person in found}
        return Chosen(pseudonyms, exclusion.regrowth_cost(connection, list(pseudonyms)))


def exclude_people(store: Store, chosen: Chosen, *, reason: str, regrow: bool = False) -> None:
    """Leave them out. With ``regrow``, their chains are cut back too, which cannot be undone."""
    with store.database.write() as connection:
        exclusion.exclude(connection, list(chosen.pseudonyms), reason, regrow)


def include_people(store: Store, chosen: Chosen) -> None:
    with store.database.write() as connection:
        exclusion.include(connection, list(chosen.pseudonyms))
