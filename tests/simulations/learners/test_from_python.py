"""A Python caller gets the commands' defaults and rules."""

import pytest

from viewchain.models import InputError
from viewchain.simulations.efficiency import EvaluationOptions
from viewchain.simulations.learners import (
    Asker,
    ChainDesign,
    Connection,
    iterate_chains,
    open_domain,
    open_learner,
)


def test_python_and_the_command_write_the_same_by_default(run, tmp_path):
    iterate_chains(
        open_learner("nearest-neighbor"), open_domain("shepard"), tmp_path / "a", report=False
    )
    run(
        *("learn", "iterate", "--learner", "nearest-neighbor", "--domain", "shepard"),
        *("--out", tmp_path / "b", "--no-report"),
    )
    for file in ("summary.json", "generations.csv", "answers.jsonl"):
        assert (tmp_path / "a" / file).read_bytes() == (tmp_path / "b" / file).read_bytes()


def test_the_commands_limits_hold_in_python(tmp_path):
    learner = open_learner("nearest-neighbor")
    with pytest.raises(InputError, match="retries must be"):
        Asker(learner, retries=-1)
    with pytest.raises(InputError, match="concurrency must be"):
        Connection(concurrency=0)
    with pytest.raises(InputError, match="major_items must be"):
        EvaluationOptions(major_items=0)
    with pytest.raises(InputError, match="generations must be at most 500"):
        iterate_chains(
            learner, open_domain("shepard"), tmp_path, design=ChainDesign(generations=501)
        )
