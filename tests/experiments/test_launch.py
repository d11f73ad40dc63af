from decimal import Decimal

import pytest

from tests.experiments.lab import PROLIFIC, prolific_ids
from tests.experiments.test_admission import refusal
from viewchain.experiments.design.creation import BUILT_IN, create_study
from viewchain.experiments.design.settings import DEFAULT_TASKS, DEFAULTS
from viewchain.experiments.recruitment.offers import all_offers
from viewchain.experiments.stimuli.mesh import Mesh
from viewchain.models import InputError


def test_every_problem_is_named_and_nothing_is_launched(make_lab, run):
    lab = make_lab(recruitment={"recruiter": "prolific", "naming": {"completion_code": "ABC"}})
    placeholder = (DEFAULTS / "consent.md").read_text()
    (lab.folder / "consent.md").write_text(f"{placeholder}\nOne more line.")
    said = run("launch", lab.folder, "--task", "memory", "--task", "naming", "--yes", fails=True)
    assert (
        "still the placeholder" in said and "[recruitment.memory] needs a completion_code" in said
    )
    assert not lab.rows("gates") and not lab.rows("batches", cohort="live")


def test_a_dry_run_shows_the_pay_and_the_most_and_changes_nothing(make_lab, run):
    terms = {"base_pay": 5.00, "minutes": 30, "max_participants": 7, "completion_code": "ABC"}
    lab = make_lab(recruitment={"recruiter": "prolific", "fee_percent": 33.3, "memory": terms})
    before = lab.rows("batches"), lab.rows("gates")
    said = run("launch", lab.folder, "--task", "memory", "--dry-run")
    assert "10.00 an hour" in said
    assert "79.32 USD" in said  # 7 × (5.00 + 3.50) × 1.333 = 79.3135
    assert (lab.rows("batches"), lab.rows("gates")) == before


def test_the_pilots_estimate_is_enough_and_the_cost_stays_under_the_most(make_lab):
    lab = make_lab(memory={"chains": 40, "iterations": 5, "trials_per_participant": 12})
    for _ in range(6):
        lab.join().work()
    (plan,) = lab.launch("memory")
    assert "6 pilot participants" in plan.needs[0].basis and plan.minutes == pytest.approx(3)
    lab.fill("memory")
    live = [batch.id for batch in lab.rows("batches", cohort="live")]
    assert {chain.depth for chain in lab.rows("chains", batch_id=live[0])} == {5}
    people = lab.rows("participants", batch_id=live[0])
    assert 0.8 * plan.people <= len(people) <= plan.cap
    assert plan.most == plan.cap * Decimal("9.50")


def test_tasks_go_live_one_by_one_and_a_running_server_follows(lab, run):
    pilot = lab.join()
    (lab.folder / "consent.md").write_text("The final text.")
    lab.launch("memory")
    assert lab.admission.offer("memory").consent == "The final text."
    run("door", lab.folder, "open", "--task", "naming")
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
    lab.edit("base_pay = 6.00", "base_pay = 7.50")
    assert "only after `viewchain launch`" in run("status", lab.folder)

    (plan,) = lab.launch("memory")
    assert "only after" not in run("status", lab.folder)
    live = lab.rows("batches", cohort="live")
    assert [len(lab.rows("chains", batch_id=batch.id)) for batch in live] == [5, 5]
    late = lab.join(**prolific_ids(2)).work()
    assert [person.session.base_pay for person in (early, late)] == [6, Decimal("7.5")]
    assert plan.most == Decimal("1.5") * (Decimal("9.5") + 999 * 11)
    with lab.database.read() as connection:
        assert len(set(map(repr, all_offers(connection).values()))) == len(lab.rows("offers"))


def test_only_what_is_named_is_launched_and_only_after_a_yes(lab, run):
    assert "name the task" in run("launch", lab.folder, "--yes", fails=True)
    said = run("launch", lab.folder, "--task", "memory", typed="n\n", fails=True)
    assert said.index("Most it can cost") < said.index("closes the pilots") < said.index("Launch")
    assert not lab.rows("gates") and not (lab.folder / "launched").exists()
    assert "memory is live." in run("launch", lab.folder, "--task", "memory", typed="y\n")
    assert [batch.task for batch in lab.rows("batches", cohort="live")] == ["memory"]


def test_the_default_pay_is_twelve_an_hour_with_or_without_the_keys(run, tmp_path):
    folder = create_study(tmp_path, ["shoe"], memory={"chains": 2}, naming={"views": 2}).folder
    (folder / "consent.md").write_text("The approved text.")
    assert run("launch", folder, "--dry-run").count("12.00 an hour") == len(DEFAULT_TASKS)
    path = folder / "study.toml"
    path.write_text(path.read_text().split("[recruitment]")[0])
    assert run("launch", folder, "--dry-run").count("12.00 an hour") == len(DEFAULT_TASKS)


@pytest.mark.parametrize(("recruiter", "least"), [("prolific", "4.00"), ("connect", "3.75")])
def test_pay_under_the_recruiters_minimum_is_refused(make_lab, recruiter, least):
    terms = {"base_pay": float(least) - 0.01, "completion_code": "ABC"}
    lab = make_lab(recruitment={"recruiter": recruiter, "memory": terms})
    with pytest.raises(InputError, match=f"raise base_pay to {least}"):
        lab.launch("memory")
    lab.edit(f"base_pay = {terms['base_pay']}", f"base_pay = {least}")
    assert lab.launch("memory")


def test_so_is_pay_that_the_pilot_shows_to_be_under_it(make_lab):
    lab = make_lab(memory={"chains": 20}, recruitment=PROLIFIC)
    for number in (1, 2, 3):
        person = lab.join(**prolific_ids(number))
        lab.now += 3570  # with the two trials, an hour
        person.work()
    with pytest.raises(InputError, match=r"pays 6\.00 USD an hour for 60 minutes"):
        lab.launch("memory")


def test_a_launch_that_has_collected_nothing_can_be_undone(lab, run):
    undo = ["launch", lab.folder, "--task", "memory", "--undo"]
    assert "is not live" in run(*undo, fails=True)
    lab.launch("memory")
    lab.restart()
    lab.join().trial()
    run(*undo)
    assert not lab.rows("participants") and not lab.rows("people")
    assert [lab.join(task).batch.cohort for task in ("memory", "naming")] == ["pilot", "pilot"]

    # The server, which has not been restarted, follows to the new design.
    path = lab.folder / "study.toml"
    path.write_text(path.read_text().replace("margin_deg = 45", "margin_deg = 5"))
    lab.launch("memory")
    person = lab.join()
    assert person.batch.cohort == "live" and not person.answer(person.trial())["feedback"]["hit"]
    assert "cannot be undone" in run(*undo, fails=True)


def test_beside_a_live_task_the_pilots_are_closed_until_the_researcher_opens_one(lab, run):
    at_work = lab.join("naming")
    lab.launch("memory")
    run("door", lab.folder, "paused")
    run("door", lab.folder, "open")
    assert refusal(lab, "naming") == refusal(lab, "words", bot=True) == "closed"
    assert "Naming" not in lab.app().test_client().get("/").text
    assert at_work.work().session.state == "completed"

    run("door", lab.folder, "open", "--task", "words")
    lab.launch("canonical")
    assert lab.join("words") and lab.join("canonical") and refusal(lab, "naming") == "closed"
