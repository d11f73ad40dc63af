import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from viewchain.experiments.database.tables import metadata
from viewchain.experiments.refusals import Refused


def test_migrations_build_the_tables_that_the_code_expects(lab):
    with lab.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_people_are_spread_over_the_objects(make_lab):
    lab = make_lab(objects=["shoe", "van"])
    assert sorted(lab.join().batch.object for _ in range(4)) == ["shoe", "shoe", "van", "van"]
    assert lab.join(object="VAN").batch.object == "van"


def test_bots_fill_only_their_own_chains(lab):
    lab.fill("memory", bot=True)
    with pytest.raises(Refused, match="full"):
        lab.join(bot=True)
    person = lab.join()
    assert [chain.depth for chain in lab.rows("chains", batch_id=person.batch.id)] == [0, 0, 0]


def test_a_changed_design_gets_new_chains_and_those_at_work_keep_the_old(lab):
    early = lab.join()
    lab.edit("margin_deg = 45", "margin_deg = 5")
    late = lab.join()
    assert late.batch.id != early.batch.id
    assert early.answer(early.trial(), 10)["feedback"]["hit"]
    assert not late.answer(late.trial(), 10)["feedback"]["hit"]


def test_more_chains_or_another_spelling_keep_the_batch(lab):
    early = lab.join()
    lab.edit("chains = 3", "chains = 7")
    lab.edit("max_bonus = 3.50", 'max_bonus = "3.500"')
    assert lab.join().batch.id == early.batch.id
    assert len(lab.rows("chains", batch_id=early.batch.id)) == 7
