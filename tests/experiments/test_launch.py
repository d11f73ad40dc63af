from decimal import Decimal

import pytest

from experiments.offers import all_offers
from experiments.stimuli.mesh import Mesh
from experiments.study import BUILT_IN, DEFAULTS
from models import InputError
from tests.experiments.lab import PROLIFIC, prolific_ids


def test_every_problem_is_named_and_nothing_is_launched(make_lab, run):
    lab = make_lab(recruitment={"recruiter": "prolific", "naming": {"completion_code": "ABC"}})
    placeholder = (DEFAULTS / "consent.md").read_text()
    (lab.folder / "consent.md").write_text(f"{placeholder}\nOne more line.")
    said = run("launch", lab.folder, fails=True)
    assert (
        "still the placeholder" in said and "[recruitment.memory] needs a completion_code" in said
    )
    assert [gate.offer_id for gate in lab.rows("gates")] == [None] * 5


def test_a_dry_run_shows_the_pay_and_the_most_and_changes_nothing(make_lab, run):
    terms = {"base_pay": 3.00, "minutes": 30, "max_participants": 7, "completion_code": "ABC"}
    lab = make_lab(recruitment={"recruiter": "prolific", "fee_percent": 33.3, "memory": terms})
    before = lab.rows("batches"), lab.rows("gates")
    said = run("launch", lab.folder, "--task", "memory", "--dry-run")
    assert "6.00 an hour" in said and "at least 8 USD" in said
    assert "60.66 USD" in said  # 7 × (3.00 + 3.50) × 1.333 = 60.6515
    assert (lab.rows("batches"), lab.rows("gates")) == before


def test_the_pilots_estimate_is_enough_and_the_cost_stays_under_the_most(make_lab):
    lab = make_lab(memory={"chains": 40, "iterations": 5, "trials_per_participant": 12})
    for _ in range(6):
        lab.join().work()
    (plan,) = lab.launch("memory")
    assert "6 pilot participants" in plan.basis and plan.minutes == pytest.approx(3)
    lab.fill("memory")
    live = [batch.id for batch in lab.rows("batches", cohort="live")]
    assert {chain.depth for chain in lab.rows("chains", batch_id=live[0])} == {5}
    people = lab.rows("participants", batch_id=live[0])
    assert 0.8 * plan.people <= len(people) <= plan.cap
    assert plan.most == plan.cap * Decimal("4.00")


def test_tasks_go_live_one_by_one_and_a_running_server_follows(lab):
    pilot = lab.join()
    (lab.folder / "consent.md").write_text("The final text.")
    lab.launch("memory")
    assert lab.admission.offer("memory").consent == "The final text."
    assert [person.batch.cohort for person in (lab.join(), lab.join("naming"))] == ["live", "pilot"]
    assert pilot.work().session.offer.consent == "The approved text."
    live = lab.rows("batches", cohort="live")[0].id
    assert not any(chain.depth for chain in lab.rows("chains", batch_id=live))


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("study.toml", "exposure_ms = 4000", "exposure_ms = 2000", "memory.exposure_ms was 4000"),
        ("study.toml", '"front", "back"', '"fore", "back"', "naming.words was"),
        ("study.toml", "ambient = 0.08", "ambient = 0.5", "display.ambient was 0.08"),
        ("study.toml", "chains = 3", "chains = 2", "memory.chains was 3; it can only grow"),
        ("text.toml", "Turn it back", "Guess", "memory_instructions in text.toml was"),
    ],
)
def test_an_edit_to_the_design_is_refused_by_name(lab, file, old, new, named):
    lab.launch()
    with pytest.raises(InputError, match=named):
        lab.edit(old, new, file)
    with pytest.raises(InputError, match=named):
        lab.launch()


def test_a_live_mesh_cannot_be_replaced_or_removed(lab, run):
    lab.launch()
    said = run("add-object", lab.folder, BUILT_IN / "van.ply", "--name", "Shoe", fails=True)
    assert "is live" in said
    lab.study.add_object("shoe", Mesh.read(BUILT_IN / "van.ply"))
    path = lab.folder / "objects" / "shoe.ply"
    with pytest.raises(InputError, match="the mesh of shoe differs"):
        lab.restart()
    path.rename(path.with_name("van.ply"))
    with pytest.raises(InputError, match="the object shoe is gone"):
        lab.restart()


def test_launching_again_adds_chains_and_objects_and_early_people_keep_their_pay(make_lab, run):
    lab = make_lab(recruitment=PROLIFIC)
    lab.launch("memory")
    early = lab.join(**prolific_ids(1)).work()
    lab.study.add_object("van", Mesh.read(BUILT_IN / "van.ply"))
    lab.edit("chains = 3", "chains = 5")
    lab.edit("base_pay = 0.50", "base_pay = 2.50")
    assert "only after `viewchain launch`" in run("status", lab.folder)

    (plan,) = lab.launch("memory")
    assert "only after" not in run("status", lab.folder)
    live = lab.rows("batches", cohort="live")
    assert [len(lab.rows("chains", batch_id=batch.id)) for batch in live] == [5, 5]
    late = lab.join(**prolific_ids(2)).work()
    assert [person.session.base_pay for person in (early, late)] == [Decimal("0.5"), Decimal("2.5")]
    assert plan.most == Decimal("1.5") * (4 + 999 * 6)
    with lab.database.read() as connection:
        assert len(set(map(repr, all_offers(connection).values()))) == len(lab.rows("offers"))
