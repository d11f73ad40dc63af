"""Chains of iterated learning: learning.csv, and the JSON of Carr and colleagues (2020)."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from viewchain.experiments.dataset.answers import EMPTY_CELLS, find_unanswered
from viewchain.experiments.dataset.columns import check_chain_limit, read_steps, required_ids
from viewchain.experiments.dataset.domains import Items
from viewchain.experiments.files.cells import UNSTATED, Table
from viewchain.experiments.files.names import choose
from viewchain.experiments.files.tables import read_table
from viewchain.experiments.files.text import read_text
from viewchain.experiments.stimuli.circles import SIDE
from viewchain.models.arrays import Ints
from viewchain.models.errors import InputError
from viewchain.models.iterated_learning import MOST_UNANSWERED, is_answered

DOMAINS = {"color": 330, "shepard": SIDE**2}  # with the number of their items
COLUMNS = ("domain", "terms", "chain", "generation", "item", "word", "trained")


@dataclass(frozen=True)
class Generation:
    system: Ints  # each item's word, or −1
    trained: Ints  # the items that its learner had as examples


@dataclass(frozen=True)
class Chain:
    name: str
    terms: int  # the words on offer
    words: Sequence[str]
    generations: dict[int, Generation]  # in order; 0 is the random start


@dataclass(frozen=True)
class LearningData:
    domain: str
    chains: list[Chain]
    provenance: frozenset[str]
    learner: str = ""  # its name, if it has one
    condition: str = ""  # of the study's task, if it has conditions


def numbered_items(domain: str) -> Items:
    return Items("item", [str(number + 1) for number in range(DOMAINS[domain])])


def chain_rows(domain: str, chain: Chain) -> Iterator[dict[str, Any]]:
    """The cells of `COLUMNS`."""
    words = [*chain.words, "?"]
    for number, generation in chain.generations.items():
        about = {"domain": domain, "terms": chain.terms, "chain": chain.name, "generation": number}
        trained = set(generation.trained.tolist())
        for item, word in enumerate(generation.system.tolist()):
            yield about | {"item": item + 1, "word": words[word], "trained": item in trained}


def read_learning(
    path: Path,
    domain: str | None = None,
    provenance: str | None = None,
    *,
    condition: str | None = None,
) -> LearningData:
    """Read the chains of one condition. A file that has several needs ``condition``.

    The other parameters are those of `read_conditions`.
    """
    found = read_conditions(path, domain=domain, provenance=provenance, only=condition)
    if len(found) > 1:
        names = ", ".join(each.condition for each in found)
        raise InputError(
            f"{path} has the conditions {names}, whose chains must not be pooled; give "
            "condition=, or read them all with read_conditions"
        )
    return found[0]


def read_conditions(
    path: Path,
    *,
    domain: str | None = None,
    provenance: str | None = None,
    only: str | None = None,
) -> list[LearningData]:
    """Read each condition's chains apart, since their numbers restart in each.

    Parameters
    ----------
    path : Path
        A learning.csv, or the JSON of Carr and colleagues.
    domain, provenance : str, optional
        For a file that does not state them.
    only : str, optional
        The name of the one condition to read.

    Returns
    -------
    list of LearningData
        A file without conditions gives one, whose ``condition`` is empty.
    """
    if path.suffix.lower() == ".json":
        _wanted(path, [""], only)
        found = [_read_carr(path)]
    else:
        tables = _tables_by_condition(path)
        found = [
            _read_chains(tables[name], domain, name) for name in _wanted(path, list(tables), only)
        ]
    return [_checked(path, each, domain, provenance) for each in found]


def _wanted(path: Path, conditions: list[str], only: str | None) -> list[str]:
    if only is None:
        return conditions
    if not any(conditions):
        raise InputError(f"{path} has no conditions; leave out --condition")
    return [choose(only, conditions, "condition")]


def _checked(
    path: Path, data: LearningData, domain: str | None, provenance: str | None
) -> LearningData:
    """Refuse chains with too few answers, or that contradict what the caller states."""
    place = f"{path}, condition {data.condition}" if data.condition else path
    if domain and choose(domain, DOMAINS, "domain") != data.domain:
        raise InputError(
            f"{place} is on the domain {data.domain}, not {domain}; leave out --domain"
        )
    for chain in data.chains:
        for number, each in chain.generations.items():
            if not is_answered(each.system):
                raise InputError(
                    f"{place}: generation {number} of chain {chain.name} has no word for "
                    f"{(each.system < 0).sum()} of the {len(each.system)} items; at most "
                    f"{MOST_UNANSWERED:.0%} may lack one"
                )
    if provenance:
        stated = {choose(provenance, ("human", "simulated", "model-labelled"), "provenance")}
        if data.provenance - stated - {UNSTATED}:
            raise InputError(f"{path} states another provenance; leave out --provenance")
        return replace(data, provenance=frozenset(stated))
    return data


def _tables_by_condition(path: Path) -> dict[str, Table]:
    optional = ("domain", "terms", "trained", "learner", "provenance", "condition")
    table = read_table(path, ("chain", "generation", "item", "word"), optional)
    if not table.lines:
        raise InputError(f"{path} has no rows; nobody has done the learning task in these data")
    # Case matters, since "null" is a likely name for a condition.
    is_blank = np.isin(table.optional("condition"), ("", "nan", *EMPTY_CELLS))
    if is_blank.all():
        return {"": table}
    for row in np.flatnonzero(is_blank):
        table.fail(row, "the row has no condition, though others do; fill it in, or remove the row")
    names, index = table.labels("condition")
    return {name: table.only(index == number) for number, name in enumerate(names)}


def _read_chains(table: Table, domain: str | None, condition: str) -> LearningData:
    domains = table.labels("domain")[0] if "domain" in table.cells else [domain]
    if len(domains) > 1 or not domains[0]:
        raise InputError(
            f"{table.path} needs one domain, color or shepard, in a column or as --domain"
        )
    domain = choose(domains[0], DOMAINS, "domain")
    items, generations = numbered_items(domain).find(table), read_steps(table, "generation")
    chain_of = required_ids(table, "chain")
    check_chain_limit(table, chain_of, "chains")
    unanswered = find_unanswered(table)
    words, answers = table.only(~unanswered).labels("word")
    chosen = np.full(len(items), -1)
    chosen[~unanswered] = answers
    trained = table.switches("trained")
    terms = table.numbers("terms") if "terms" in table.cells else np.zeros(len(items))

    chains = []
    for number in dict.fromkeys(chain_of.tolist()):
        own, found = np.flatnonzero(chain_of == number), {}
        name = table.cells["chain"][own[0]]
        used = np.unique(np.append(chosen[own], -1))
        for generation in np.unique(generations[own]).tolist():
            rows = own[generations[own] == generation]
            for row in np.delete(rows, np.unique(items[rows], return_index=True)[1]):
                table.fail(
                    row, f"generation {generation} of chain {name} has item {items[row] + 1} twice"
                )
            system = np.full(DOMAINS[domain], -1)
            system[items[rows]] = np.searchsorted(used, chosen[rows]) - 1
            found[generation] = Generation(system, items[rows[trained[rows]]])
        in_use = max(len(set(each.system) - {-1}) for each in found.values())
        if (offered := int(terms[own].max()) or in_use) < in_use:
            table.fail(own[0], f"chain {name} has {offered} terms, but uses {in_use} words at once")
        chains.append(Chain(name, offered, [words[word] for word in used[1:]], found))
    learner = ", ".join(dict.fromkeys(table.cells.get("learner", ())))
    provenance = table.stated("provenance", range(len(items)))
    return LearningData(domain, chains, provenance, learner, condition)


def _read_carr(path: Path) -> LearningData:
    text, chains = read_text(path), []
    try:
        for chain in json.loads(text)["chains"]:
            generations, trained = {}, np.array([], int)
            for each in chain["generations"]:
                system = np.array(each["productions"], np.uint8).reshape(SIDE**2).astype(int)
                generations[int(each["generation_number"])] = Generation(system, trained)
                trained = np.array([SIDE * a + r for (a, r), _ in each.get("data_out", ())], int)
            terms = 1 + max(int(each.system.max()) for each in generations.values())
            words = [str(word) for word in range(terms)]
            chains.append(Chain(str(chain["chain_id"]), terms, words, generations))
        if not chains:
            raise ValueError("it has no chains")
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        raise InputError(
            f"{path} is not in the format of Carr and colleagues' Shepard chains ({error!r:.100}); "
            "give a table of chain, generation, item and word"
        ) from None
    for name, times in Counter(chain.name for chain in chains).items():
        if times > 1:
            raise InputError(f"{path} has the chain_id {name} twice; remove or renumber one chain")
    return LearningData("shepard", chains, frozenset({UNSTATED}))
