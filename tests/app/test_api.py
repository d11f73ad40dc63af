import json
import secrets

import pytest

from tests.experiments.lab import reproduction


class Caller:
    def __init__(self, app, task="memory"):
        self.client, self.token = app.test_client(), secrets.token_hex(16)
        self.post("join", task=task, browser=self.token)
        self.session = self.post("resume", page="a").json
        self.trial = self.post("trials", page="a").json["trial"]

    def post(self, path, **body):
        headers = {"Authorization": f"Bearer {self.token}"}
        return self.client.post(f"/api/{path}", data=json.dumps(body), headers=headers)


@pytest.fixture
def app(lab):
    return lab.app()


def everything(lab):
    return [lab.rows(table) for table in ("participants", "trials", "nodes", "chains")]


@pytest.mark.parametrize(
    "change",
    [
        {"view": [float("nan"), 0, 0, 1]},
        {"view": [0, 0, 0, 2]},
        {"view": [1e308, 1e308, 1e308, 1e308]},
        {"view": [0, 0, 1]},
        {"view": "0001"},
        {"response_ms": float("inf")},
        {"exposure_ms": -1},
        {"input": "=cmd()"},
        {"error_deg": 0},  # The server alone scores.
    ],
)
def test_a_bad_response_is_refused_and_changes_nothing(lab, app, change):
    caller = Caller(app)
    before = everything(lab)
    reply = caller.post("trials/1/answer", page="a", response=reproduction(caller.trial) | change)
    assert reply.status_code == 422
    assert everything(lab) == before


def test_an_unknown_word_is_refused(app):
    response = {"word": "askew", "response_ms": 1, "input": "mouse"}
    reply = Caller(app, "naming").post("trials/1/answer", page="a", response=response)
    assert (reply.status_code, reply.json["detail"]) == (422, "the word is not in the lexicon")


def test_only_ones_own_trials_can_be_reached(lab, app):
    first, second = Caller(app), Caller(app)
    first.post("trials/1/answer", page="a", response=reproduction(first.trial))
    before, response = everything(lab), reproduction(first.trial)
    for number in (0, 2, 10**30):
        assert (
            second.post(f"trials/{number}/answer", page="a", response=response).status_code == 404
        )
    second.token = secrets.token_hex(16)
    assert second.post("trials/1/answer", page="a", response=response).status_code == 401
    assert app.test_client().post("/api/trials", json={"page": "a"}).status_code == 401
    assert everything(lab) == before


def test_a_huge_request_is_refused(app):
    assert Caller(app).post("trials", page="a" * 300_000).status_code == 413


def test_the_studys_text_stays_text(lab):
    attack = "</script><img src=x onerror=alert(1)> [x](javascript:alert(1))"
    (lab.folder / "consent.md").write_text(f"**Bold** {attack}")
    (lab.folder / "text.toml").write_text(f"agree = '{attack}'\nmemory_instructions = '{attack}'")
    lab.restart()
    app = lab.app()
    page = app.test_client().get("/memory").text
    for html in (page, Caller(app).session["instructions"]):
        assert "&lt;img" in html and "<img" not in html and 'href="javascript' not in html
    assert "<strong>Bold</strong>" in page


def test_instructions_give_the_designs_own_figures(app):
    instructions = Caller(app).session["instructions"]
    assert all(part in instructions for part in ("4 seconds", "2 trials", "3.50 USD"))


@pytest.mark.parametrize("answers", [{"age": "1"}, {"comments": "x" * 2001}, {"comments": "a\0"}])
def test_a_bad_closing_answer_is_refused(lab, app, answers):
    caller = Caller(app)
    for number in (1, 2):
        lab.now += 10
        caller.post(f"trials/{number}/answer", page="a", response=reproduction(caller.trial))
    assert caller.post("complete", answers=answers).status_code == 422
    assert "code" in caller.post("complete", answers={"comments": "x" * 2000}).json
