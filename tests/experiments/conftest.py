import pytest

from tests.experiments.lab import prolific_ids


@pytest.fixture
def chain_of_three(make_lab):
    """One chain that three people have extended, and a fourth now holds."""
    memory = {"chains": 1, "iterations": 6, "trials_per_participant": 2}
    lab = make_lab(memory=memory, recruitment={"recruiter": "prolific"})
    people = []
    for n in range(4):
        lab.now += 301  # or those who are part-way through would keep the next one waiting
        people.append(person := lab.join(**prolific_ids(n + 1)))
        if n < 3:
            person.answer(person.trial(), 10 + n)
    return lab, people, people[3].trial()
