"""How much of what was analysed comes from flagged people, or is flagged itself."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from viewchain.experiments.dataset.columns import person_key
from viewchain.experiments.dataset.flags import Flag
from viewchain.simulations.views.wording import listed

_REMEDY = (
    "Flagged people and responses are included in these results. "
    "`viewchain exclude STUDY PSEUDONYM` leaves a person out; then export and analyse again."
)


@dataclass(frozen=True)
class Analysed:
    """The responses that were analysed, of one task on one object."""

    task: str
    object: str  # empty for the word list
    by_person: dict[str, int]  # under "" are those that name nobody


@dataclass(frozen=True)
class FlagCount:
    participants: list[str]  # the pseudonyms of the people who carry the flag
    their_responses: int  # all that they gave in the tasks in which they carry it
    flagged_responses: int  # those that carry the flag themselves, whoever gave them
    flagged_responses_from: list[str]


@dataclass(frozen=True)
class Flagged:
    """The flags among the people and responses that were analysed."""

    people: int
    responses: int
    by_flag: dict[str, FlagCount]

    def numbers(self) -> dict[str, Any]:
        """Return the ``flags`` of analysis.json."""
        by_flag = {
            name: {
                "people": len(count.participants),
                "participants": count.participants,
                "their_responses": count.their_responses,
                "their_share": count.their_responses / self.responses,
                "flagged_responses": count.flagged_responses,
                "flagged_share": count.flagged_responses / self.responses,
                "flagged_responses_from": count.flagged_responses_from,
            }
            for name, count in self.by_flag.items()
        }
        return {
            "people": self.people,
            "responses": self.responses,
            "by_flag": by_flag,
            "notes": self.sentences(),
        }

    def sentences(self) -> list[str]:
        if not self.by_flag:
            return [f"No flags among the {self.people:,} people and their responses."]
        return [*(self._describe(name, count) for name, count in self.by_flag.items()), _REMEDY]

    def _describe(self, name: str, count: FlagCount) -> str:
        parts = []
        if count.participants:
            parts.append(
                f"{len(count.participants):,} of {self.people:,} people, who gave "
                f"{self._share(count.their_responses)} of the {self.responses:,} responses "
                f"({listed(count.participants)})"
            )
        if count.flagged_responses:
            parts.append(
                f"{count.flagged_responses:,} single response(s), or "
                f"{self._share(count.flagged_responses)} of all"
            )
        return f"Flagged “{name}”: {'; also '.join(parts)}."

    def _share(self, responses: int) -> str:
        share = responses / self.responses
        return f"{share:.1%}" if share >= 0.001 else "under 0.1%"


def count_flags(flags: Sequence[Flag], analysed: Sequence[Analysed]) -> Flagged:
    """Count the flags of those people, tasks and objects that were analysed."""
    totals: Counter[str] = Counter()
    for part in analysed:
        totals.update(part.by_person)
    by_flag = {}
    for name in sorted({flag.name for flag in flags}):
        count = _count_one([flag for flag in flags if flag.name == name], analysed)
        if count.participants or count.flagged_responses:
            by_flag[name] = count
    return Flagged(people=len(totals.keys() - {""}), responses=totals.total(), by_flag=by_flag)


def _count_one(flags: Sequence[Flag], analysed: Sequence[Analysed]) -> FlagCount:
    """Count flags that all have the same name."""
    carriers = set()
    givers = set()
    their_responses = 0
    flagged_responses = 0
    for part in analysed:
        relevant = [
            flag
            for flag in flags
            if flag.is_of(part.task, part.object) and person_key(flag.participant) in part.by_person
        ]
        people = {flag.participant for flag in relevant if not flag.answers} - {""}
        carriers |= people
        their_responses += sum(part.by_person[key] for key in set(map(person_key, people)))
        givers |= {flag.participant for flag in relevant if flag.answers} - {""}
        flagged_responses += sum(flag.answers for flag in relevant)
    return FlagCount(sorted(carriers), their_responses, flagged_responses, sorted(givers))
