"""The end of a session: closing questions, and the way back to the recruiter."""

from viewchain.experiments.database.connection import change
from viewchain.experiments.database.tables import FINISHED, participants
from viewchain.experiments.design.recruiters import RECRUITERS
from viewchain.experiments.design.settings import MAX_ANSWER_CHARACTERS, Question
from viewchain.experiments.recruitment.offers import get_offer
from viewchain.experiments.refusals import Refused
from viewchain.experiments.session.router import Visit
from viewchain.experiments.tasks import Json

_MOST_OF_ALL_TABS = 3 * MAX_ANSWER_CHARACTERS


def complete(visit: Visit, answers: dict[str, str] | None) -> Json:
    """The ``questions`` still to ask; or, with those behind, the ``debrief``, ``code`` and ``url``.

    The code is in the reply to the transaction that stores the last answer, and in none before.
    """
    participant, outcome = visit.participant, visit.standing.outcome
    if not outcome:
        raise Refused("invalid", "the trials are not finished")
    offer = get_offer(visit.connection, participant.offer_id)
    if outcome not in FINISHED:  # They are paid for their share, so a code would pay them twice.
        return {"debrief": offer.debrief, "code": None, "url": None}

    if offer.questions and participant.closing is None and answers is None:
        return {"questions": [question.model_dump() for question in offer.questions]}
    if offer.questions and answers is not None:
        asked = {question.name: question for question in offer.questions}
        answers = {name: answer for name, answer in answers.items() if answer.strip()}
        if not all(
            name in asked and asked[name].allows(answer) for name, answer in answers.items()
        ):
            raise Refused("invalid", "an answer is too long, or not one of its question's choices")
        closing = _merged(participant.closing or {}, answers, asked)
        change(visit.connection, participants, participant.id, closing=closing)

    # Someone who tried a pilot without a recruiter's link must not learn its code.
    recruited = participant.recruiter == offer.recruiter
    code = (recruited and offer.terms.completion_code) or participant.code
    url = offer.terms.completion_url if recruited else None
    url = RECRUITERS[participant.recruiter].exit_url(url, code, participant.recruiter_id)
    return {
        "debrief": offer.debrief,
        "code": None if url and code == participant.code else code,
        "url": url,
    }


def _merged(
    earlier: dict[str, str], later: dict[str, str], asked: dict[str, Question]
) -> dict[str, str]:
    """A second tab adds to what the first said. Of two choices, the first stands."""
    merged = later | earlier
    for name in earlier.keys() & later.keys():
        both = f"{earlier[name]}\n{later[name]}"
        is_new = not asked[name].choices and later[name] not in earlier[name]
        if is_new and len(both) <= _MOST_OF_ALL_TABS:
            merged[name] = both
    return merged


def is_paid(visit: Visit) -> bool:
    """Return whether the session pays any money, as one for course credit does not."""
    offer = get_offer(visit.connection, visit.participant.offer_id)
    return bool(offer.terms.base_pay or visit.batch.task.max_bonus)


def payment_code(visit: Visit) -> str | None:
    """Return the code under which someone is paid, if no recruiter knows who they are."""
    offer = get_offer(visit.connection, visit.participant.offer_id)
    by_plain_link = visit.participant.recruiter == offer.recruiter == "link"
    return visit.participant.code if by_plain_link and is_paid(visit) else None
