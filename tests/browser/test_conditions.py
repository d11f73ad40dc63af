import json

from playwright.sync_api import expect


def test_a_two_condition_study_goes_to_a_report_that_finds_the_planted_difference(
    serve, visitor, trials, run, tmp_path
):
    """Bots have about 1.4 times the noise and the pull after 1 s that they have after 4 s."""
    conditions = {
        "long": {"exposure_ms": 4000},
        "short": {"exposure_ms": 1000, "memory_look": "Look quickly"},
    }
    memory = {"chains": 150, "iterations": 8, "trials_per_participant": 30}
    url = serve(memory=memory | {"conditions": conditions})

    seen = set()
    for _ in conditions:
        person = visitor()
        person.page.goto(f"{url}/memory")
        person.page.click("#agree")
        seconds = person.page.inner_text("#instructions-text li").split()[4]
        person.page.click("#start")
        person.wait("exposure")
        seen.add((seconds, person.page.inner_text("#prompt")))
        person.reproduce()
        person.page.close()
    assert seen == {("1", "Look quickly"), ("4", "Remember how the object is turned")}
    shown_ms = sorted(trial.response["exposure_ms"] for trial in trials() if trial.response)
    assert 980 < shown_ms[0] < 2000 < 3980 < shown_ms[1]

    assert "The task is full" in run("bots", url, "--task", "memory", "--participants", 1000)
    out = tmp_path / "out"
    run("analyze", tmp_path, "--out", out, "--bootstrap", 100, "--rotations", 100)
    analysis = json.loads((out / "analysis.json").read_text("utf-8"))
    assert list(analysis["objects"]) == ["shoe/long", "shoe/short"]
    (found,) = analysis["comparisons"]
    assert found["conditions"] == ["long", "short"] and found["p_value"] < 0.001
    assert "noise" in found["differs_in"] and 1.15 < found["noise"]["ratio"]["value"] < 1.7

    page = visitor().page
    page.goto((out / "report.html").as_uri())
    expect(page.locator(".finding").first).to_contain_text("“long” and “short” differ")
