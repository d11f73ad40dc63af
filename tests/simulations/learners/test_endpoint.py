import base64
import io
import json
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image

from benchmarks.simulated import write_dataset
from tests.conftest import csv_rows
from viewchain.experiments.design.creation import create_study
from viewchain.experiments.tasks.memory import Memory
from viewchain.simulations.learners.endpoint import _label

KEY = "sk-not-a-real-key-123"


def iterate(endpoint, out, *more, generations=2):
    return (
        *("learn", "iterate", "--learner", "openai:mock", "--base-url", endpoint.url, "--out", out),
        *("--domain", "shepard", "--chains", 1, "--generations", generations, "--no-report", *more),
    )


def test_faults_change_nothing_and_concurrency_is_bounded(run, endpoint, tmp_path):
    said = run(*iterate(endpoint, tmp_path / "calm", "--concurrency", 3))
    assert "128 calls to make" in said and len(endpoint.requests) == 128
    assert endpoint.most_at_once in (2, 3)
    endpoint.tries.clear()
    faults = {0: 429, 1: 429, 2: 429, 3: 500, 4: "slow"}
    endpoint.trouble = lambda number, tries, text: faults.get(number % 16) if tries < 3 else None
    run(*iterate(endpoint, tmp_path / "rough", "--timeout", 0.3, "--concurrency", 32))
    assert len(endpoint.requests) > 300
    for file in ("learning.csv", "generations.csv"):
        assert (tmp_path / "calm" / file).read_bytes() == (tmp_path / "rough" / file).read_bytes()


def test_an_invalid_answer_is_retried_then_reported_and_never_guessed(run, endpoint, tmp_path):
    def trouble(number, tries, text):
        if "[0.00, 0.00] Label:" in text.rpartition("Features")[2]:
            return "I cannot say."
        return '{"label": "other"}' if number % 4 == 0 and "Reply with" not in text else None

    endpoint.trouble = trouble
    said = run(*iterate(endpoint, tmp_path))
    assert "outside the labels" in said and "Items with no answer: 2." in said
    rows = csv_rows(tmp_path / "learning.csv")
    assert [(r["generation"], r["item"]) for r in rows if r["word"] == "?"] == [
        ("1", "1"),
        ("2", "1"),
    ]
    assert not any(
        r["trained"] == "True" for r in rows if (r["generation"], r["item"]) == ("2", "1")
    )
    assert (tmp_path / "answers.jsonl").read_text().count("I cannot say.") == 6
    calls = len(endpoint.requests)
    assert (
        "0 calls to make" in run(*iterate(endpoint, tmp_path)) and len(endpoint.requests) == calls
    )


def test_a_model_that_gives_no_labels_stops_the_run_early(run, endpoint, tmp_path):
    endpoint.trouble = lambda *_: "Sure!"
    said = run(*iterate(endpoint, tmp_path, "--chains", 5, "--retries", 0), fails=True)
    assert "'Sure!'" in said and len(endpoint.requests) == 64


def test_a_killed_run_resumes_to_the_same_result(run, endpoint, tmp_path):
    run(*iterate(endpoint, tmp_path / "whole", generations=3))
    endpoint.answered.clear()
    endpoint.trouble = lambda *_: time.sleep(0.02)
    arguments = iterate(endpoint, tmp_path / "killed", generations=3)
    with subprocess.Popen([sys.executable, "-m", "viewchain", *map(str, arguments)]) as process:
        while endpoint.answered.total() < 60 and process.poll() is None:
            time.sleep(0.005)
        assert "another run" in run(*arguments, fails=True)
        process.kill()
    log = tmp_path / "killed" / "answers.jsonl"
    logged = len(log.read_text().splitlines())
    assert 50 < logged < 190
    with log.open("a") as file:
        file.write('{"learner": "openai:mo')
    assert f"{192 - logged} calls to make" in run(*arguments, "--dry-run")
    time.sleep(0.1)
    before = endpoint.answered.total()
    run(*arguments)
    assert endpoint.answered.total() - before == 192 - logged and before - logged <= 4
    for file in ("learning.csv", "generations.csv", "summary.json"):
        assert (tmp_path / "whole" / file).read_bytes() == (tmp_path / "killed" / file).read_bytes()
    assert "64 calls to make" in run(*iterate(endpoint, tmp_path / "killed", generations=4))
    assert "192 calls to make" in run(*arguments, "--request", '{"seed": 1}', "--dry-run")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_the_calls_in_flight(endpoint, tmp_path, ending):
    endpoint.trouble = lambda *_: time.sleep(0.4)
    command = [sys.executable, "-m", "viewchain", *map(str, iterate(endpoint, tmp_path))]
    # A test run in the background would hand down an ignored SIGINT.
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL)
    ) as process:
        while len(endpoint.requests) < 4 and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(ending)
    logged = (tmp_path / "answers.jsonl").read_text().splitlines()
    assert process.returncode and 4 <= len(logged) == len(endpoint.requests) < 20


def test_keys_go_only_where_they_are_sent_and_are_never_written(
    run, endpoint, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    run(*iterate(endpoint, tmp_path / "a", generations=1))
    assert KEY not in str(endpoint.keys)
    endpoint.trouble = lambda number, tries, text: KEY if number % 30 == 0 else None
    said = run(*iterate(endpoint, tmp_path / "b", "--key-env", "OPENAI_API_KEY", generations=1))
    assert f"Bearer {KEY}" in endpoint.keys
    endpoint.trouble = lambda *_: 401
    said += run(*iterate(endpoint, tmp_path / "c", "--key-env", "OPENAI_API_KEY"), fails=True)
    said += run(*iterate(endpoint, tmp_path / "d", "--key-env", KEY), fails=True)
    written = "".join(path.read_text() for path in tmp_path.rglob("*") if path.is_file())
    assert "[key]" in written and "[key]" in said and KEY not in said + written


def test_own_prompts_and_history(run, endpoint, tmp_path):
    prompts = tmp_path / "mine.toml"
    prompts.write_text(
        'learn = "{examples}|{history}|{stimulus}"\nexample = "{stimulus}={label};"\n'
        'nonwords = ["ß", "<b>", "=x", "d"]',
        "utf-16",
    )
    run(*iterate(endpoint, tmp_path / "out", "--prompts", prompts, "--history", 10, generations=1))
    parts = [each["messages"][0]["content"].split("|") for each in endpoint.requests]
    assert [each[1].count(";") for each in parts] == [*range(10), *[10] * 54]
    answers = list(map(json.loads, (tmp_path / "out/answers.jsonl").read_text().splitlines()))
    assert parts[-1][1].endswith(f"{parts[-2][2]}={answers[-2]['label']};")
    assert {each[0].count(";") for each in parts} == {24}
    assert {row["word"] for row in csv_rows(tmp_path / "out/learning.csv")} == {
        "ß",
        "<b>",
        "'=x",
        "d",
    }
    for text, problem in (
        ('lern = ""', "did you mean learn"),
        ('learn = "{stimulus}"', "needs {examples}"),
        ('example = "{word}"', "cannot be filled in"),
        ('nonwords = ["a", "A"]', "different words"),
    ):
        prompts.write_text(text)
        assert problem in run(*iterate(endpoint, tmp_path, "--prompts", prompts), fails=True)


def test_a_vision_model_names_views_for_simulate(run, endpoint, tmp_path):
    create_study(tmp_path / "s", ["camera"], naming={"views": 30})
    run(
        *("learn", "name", "--learner", "openai:mock", "--base-url", endpoint.url),
        *("--study", tmp_path / "s", "--out", tmp_path / "named"),
    )
    rows = csv_rows(tmp_path / "named/naming.csv")
    assert len(rows) == 30 and {row["provenance"] for row in rows} == {"model-labelled"}
    urls = {each["messages"][0]["content"][0]["image_url"]["url"] for each in endpoint.requests}
    picture = Image.open(io.BytesIO(base64.b64decode(min(urls).partition(",")[2])))
    assert len(urls) == 30 and 0.05 < (np.array(picture) < 250).mean() < 0.6

    data = write_dataset(tmp_path / "data", 0, {"camera": (Memory(chains=20, iterations=4),)})
    said = run(
        *("simulate", data, "--naming", tmp_path / "named/naming.csv", "--out", tmp_path / "fit"),
        *("--beta", 2, "--sigma-p", 0.01, "--permutations", 0, "--bootstrap", 0, "--no-report"),
    )
    assert "model-labelled, simulated" in said


@pytest.mark.parametrize(
    ("said", "label"),
    [
        ('```json\n{"label": "Upside down"}\n```', "upside down"),
        ("**Side.**", "side"),
        ("not side", None),
        ('{"label": ["side"]}', None),
        ("", None),
    ],
)
def test_only_a_whole_answer_counts(said, label):
    assert _label(said, ["side", "upside down"]) == label
