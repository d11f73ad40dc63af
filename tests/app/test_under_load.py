"""Bots against a real server, over HTTP."""

from collections import Counter

from app.bot_client import Habits, run_bots
from app.server import serving
from experiments.admission import digest
from tests.experiments.lab import assert_chains_whole


def test_fifty_unreliable_bots_at_once_leave_every_chain_whole(make_lab):
    lab = make_lab(
        memory={"chains": 60, "iterations": 20, "trials_per_participant": 12, "practice_trials": 1},
        naming={"views": 80, "names_per_view": 9, "trials_per_participant": 8},
        lease_minutes=0.05,
    )
    habits, acknowledged, outcomes = Habits(dropout=0.3, silent=0.5, repeats=0.2), {}, Counter()

    def note(token, number, response):
        acknowledged[digest(token), number] = response["response_ms"]

    with serving(lab.folder, workers=2) as server:
        for task in ("memory", "naming"):
            outcomes += run_bots(server.url, task, 5000, 50, habits=habits, on_answer=note)

    assert_chains_whole(lab.database)
    people = {person.id: person for person in lab.rows("participants")}
    worked_on = {person.batch_id for person in people.values()}
    depths = [chain.depth for chain in lab.rows("chains") if chain.batch_id in worked_on]
    assert Counter(depths) == {20: 60, 9: 80}
    trials = lab.rows("trials")
    assert acknowledged == {
        (people[trial.participant_id].token_sha256, trial.number): trial.response["response_ms"]
        for trial in trials
        if trial.response
    }
    assert {"rejected", "expired", "interrupted"} <= {trial.status for trial in trials}
    assert sum(bool(person.finished_at) for person in people.values()) == outcomes["finished"]
