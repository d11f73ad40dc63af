import io
import re
import zipfile

import numpy as np
import pytest
from PIL import Image
from sqlalchemy import event

from tests.experiments.lab import lose_database, reproduction, reproduction_of
from viewchain.models import views_at
from viewchain.models.projection import project


def csrf(page):
    return {"csrf_token": re.search(r'name="csrf_token" value="([^"]+)', page.text)[1]}


def log_in(client, password, **options):
    form = csrf(client.get("/dashboard/login", **options))
    return client.post("/dashboard/login", data=form | {"password": password}, **options)


@pytest.fixture
def researcher(run):
    def researcher(lab):
        client = lab.app().test_client()
        assert log_in(client, run("password", lab.folder).split()[-1]).status_code == 302
        return client

    return researcher


def test_nothing_opens_without_a_login(lab):
    app, who = lab.app(), lab.join().session.row.pseudonym
    client, values = app.test_client(), {"task": "memory", "door": "closed", "cohort": "pilot"}
    assert "no password yet" in client.get("/dashboard/login").text
    rules = [rule for rule in app.url_map.iter_rules() if rule.endpoint.startswith("dashboard.")]
    assert len(rules) > 5
    for rule in rules:
        path = rule.build(values | {"pseudonym": who, "batch_id": 1}, append_unknown=False)[1]
        reply = client.open(path, method="POST" if "POST" in rule.methods else "GET")
        assert reply.status_code == 400 or reply.location == "/dashboard/login"


def test_guessing_is_slowed_for_that_address_alone(lab, run):
    password, client = run("password", lab.folder).split()[-1], lab.app().test_client()
    assert [log_in(client, "guess").status_code for _ in range(6)] == [401] * 5 + [429]
    assert log_in(client, password).status_code == 429
    afar = {"environ_base": {"REMOTE_ADDR": "192.0.2.1"}}
    assert client.get("/dashboard/login", **afar).status_code == 403  # not without HTTPS
    secure = {"base_url": "https://localhost", "headers": {"Referer": "https://localhost/"}}
    cookie = log_in(client, password, **afar, **secure).headers["Set-Cookie"]
    assert all(part in cookie for part in ("Secure", "HttpOnly", "SameSite=Strict"))


def test_a_change_needs_the_pages_own_token_and_a_new_password_ends_logins(lab, researcher, run):
    client = researcher(lab)
    assert client.post("/dashboard/tasks/memory/closed").status_code == 400
    client.post("/dashboard/tasks/naming/paused", data=csrf(client.get("/dashboard")))
    assert [gate.task for gate in lab.rows("gates", door="paused")] == ["naming"]
    run("password", lab.folder)
    assert client.get("/dashboard").location == "/dashboard/login"


def test_cost_and_export(make_lab, researcher):
    lab = make_lab(recruitment={"fee_percent": 10, "memory": {"max_participants": 5}})
    lab.launch("memory")
    person = lab.join()
    person.answer(person.trial(), 0), person.answer(person.trial(), 90)
    client = researcher(lab)
    page = client.get("/dashboard").text
    assert "8.53 <small>of at most 52.25" in page  # (6.00 + 1.75) × 1.1, and 5 × 9.50 × 1.1
    assert "1 of 6 responses" in page and "50% of answers accepted" in page
    archive = zipfile.ZipFile(io.BytesIO(client.get("/dashboard/export/live.zip").data))
    assert archive.read("live/trials.csv").count(b"\n") == 3


def test_the_live_kde_peaks_where_the_responses_are(make_lab, researcher):
    lab = make_lab(memory={"margin_deg": 180})
    person, view = lab.join(), views_at(100, 30)
    trial = person.trial()
    lab.now += 10
    person.send(trial, reproduction(trial) | {"view": view.tolist()})
    picture = researcher(lab).get(f"/dashboard/batches/{person.batch.id}/picture.png").data
    red, _, blue = np.moveaxis(np.array(Image.open(io.BytesIO(picture)), dtype=int), 2, 0)
    darkness = np.where(blue - red > 60, 255 - red, 0)  # The labels are not blue.
    row, column = np.unravel_index(darkness.argmax(), darkness.shape)
    x, y = project(np.array([0.853, 0.5, -0.150]))
    assert (column, row) == pytest.approx((520 * (x + 2) / 4, 36 + 260 * (1 - y) / 2), abs=4)


def test_a_circles_density_peaks_where_the_responses_are(make_lab, researcher):
    lab = make_lab(objects=["orientation"], memory={"margin_deg": 180})
    person = lab.join()
    trial = person.trial()
    lab.now += 10
    person.send(trial, reproduction_of([135]) | {"exposure_ms": 500})
    picture = researcher(lab).get(f"/dashboard/batches/{person.batch.id}/picture.png").data
    top_row = np.array(Image.open(io.BytesIO(picture)).convert("L"))[20]
    assert np.flatnonzero(top_row < 255).mean() == pytest.approx(520 * 135 / 180, abs=1)


@pytest.mark.fault("Dallinger 2311")
def test_the_dashboards_work_does_not_grow_with_the_trials(make_lab, researcher):
    """Its pages never read the trials; benchmarks/dashboard.py times them at 80,000."""
    lab = make_lab(memory={"chains": 20, "iterations": 4, "trials_per_participant": 10})
    client, statements = researcher(lab), []
    event.listen(lab.database.engine, "before_cursor_execute", lambda *a: statements.append(a[2]))

    def statements_for_the_pages():
        statements.clear()
        assert [client.get(f"/dashboard{page}").status_code for page in ("", "/people")] == [
            200,
            200,
        ]
        return list(statements)

    lab.join().work()
    at_first = statements_for_the_pages()
    lab.fill("memory")
    assert statements_for_the_pages() == at_first
    assert not any(re.search(r"\b(trials|nodes)\b", statement) for statement in at_first)


def test_a_copy_of_the_cookie_is_useless_after_logging_out_even_after_a_restore(
    lab, researcher, run, tmp_path
):
    lab.join().work()
    client, export = researcher(lab), "/dashboard/export/pilot.zip"
    name = client.application.config["SESSION_COOKIE_NAME"]
    cookie = client.get_cookie(name, path="/dashboard").value

    def with_the_copy():
        thief = lab.app().test_client()
        thief.set_cookie(name, cookie, path="/dashboard")
        return thief.get(export).status_code

    assert with_the_copy() == 200
    run("backup", lab.folder, "--out", tmp_path / "b.db")
    client.post("/dashboard/logout", data=csrf(client.get("/dashboard")))
    assert with_the_copy() == 302
    lab.store.close()
    run("restore", lab.folder, tmp_path / "b.db")
    lab.restart()
    assert with_the_copy() == 302


@pytest.mark.parametrize("database_lost", [False, True])
def test_a_restore_keeps_the_newest_password(lab, run, empty_database, tmp_path, database_lost):
    old = run("password", lab.folder).split()[-1]
    run("backup", lab.folder, "--out", tmp_path / "b.db")
    new = run("password", lab.folder).split()[-1]
    lab.store.close()
    if database_lost:
        lose_database(lab, empty_database)
    run("restore", lab.folder, tmp_path / "b.db")
    lab.restart()
    client = lab.app().test_client()
    assert [log_in(client, password).status_code for password in (old, new)] == [401, 302]


def test_a_stale_tab_is_told_so_and_shown_the_way_back(lab, researcher):
    client = researcher(lab)
    stale = csrf(client.get("/dashboard"))
    client.post("/dashboard/logout", data=stale)
    page = client.post("/dashboard/tasks/memory/closed", data=stale).text
    assert "out of date" in page and 'href="/dashboard"' in page and "CSRF" not in page
    assert not lab.rows("gates")


def test_the_pilots_export_has_every_design(lab, researcher):
    earlier = lab.join().work().batch.id
    lab.edit("exposure_ms = 4000", "exposure_ms = 5000")
    lab.join().work(), lab.join("naming").work()
    archive = zipfile.ZipFile(io.BytesIO(researcher(lab).get("/dashboard/export/pilot.zip").data))
    trials = {name: archive.read(name) for name in archive.namelist() if "trials.csv" in name}
    assert {name: text.count(b"\n") - 1 for name, text in trials.items()} == {
        "pilot/trials.csv": 4,
        f"pilot-batch-{earlier}/trials.csv": 2,
    }


def test_the_figures_follow_exclusion_and_withdrawal(make_lab, researcher, run):
    lab = make_lab(memory={"chains": 1, "iterations": 3, "trials_per_participant": 1})
    first = lab.join()
    first.answer(first.trial())
    second = lab.join()
    second.answer(second.trial())
    client = researcher(lab)

    def kde_address():
        return re.search(r'<img src="([^"]+)', client.get("/dashboard").text)[1]

    before = kde_address()
    run("exclude", lab.folder, second.session.row.code)
    assert kde_address() != before  # or the browser would keep showing the old picture

    run("withdraw", lab.folder, first.session.row.code, "--yes")
    page = client.get("/dashboard").text
    assert "1 of 2 responses; 1 erased" in page and "<dt>Completed</dt><dd>1<" in page
    assert "1 of 2" in run("status", lab.folder)


def test_cutting_takes_a_second_step(lab, researcher):
    who, client = lab.join().work().session.row.pseudonym, researcher(lab)
    page = f"/dashboard/people/{who}"
    form = csrf(client.get(page)) | {"action": "regrow"}
    assert "Nothing was cut" in client.post(page, data=form, follow_redirects=True).text
    assert not lab.rows("nodes", failed_reason="cut")
    client.post(page, data=form | {"confirmed": "on"})
    assert lab.rows("nodes", failed_reason="cut")
