"""The deployment page's own nginx configuration, run on loopback."""

import re
import shutil
import subprocess
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.processes import ServerProcess, free_port
from tests.browser.conftest import QUICK
from tests.browser.test_live import link
from tests.conftest import lacking
from tests.experiments.lab import PROLIFIC, prolific_ids
from viewchain.experiments.design.creation import create_study

PAGE = Path(__file__).parents[2] / "docs" / "deployment.md"


def start_nginx(folder, upstream):
    nginx = shutil.which("nginx") or lacking("nginx on the PATH")
    certificate = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost "
    certificate += "-keyout privkey.pem -out fullchain.pem"
    subprocess.run(["openssl", *certificate.split()], cwd=folder, check=True, capture_output=True)
    port, site = free_port(), re.search(r"```nginx\n(.*?)```", PAGE.read_text("utf-8"), re.S)[1]
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}").replace(
        "http://127.0.0.1:8000", upstream
    )
    site = re.sub(r"/etc/letsencrypt/live/[\w.]+|/var/log/nginx", str(folder), site)
    scratch = "".join(
        f"{kind}_temp_path {folder};"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} "
        f"http {{ access_log off; {scratch} {site} }}"
    )
    process = subprocess.Popen([nginx, "-e", folder / "errors", "-c", folder / "nginx.conf"])
    while not (folder / "pid").exists():
        assert process.poll() is None, (folder / "errors").read_text()
    return process, f"https://127.0.0.1:{port}"


def test_a_visit_and_a_login_through_tls_across_a_restart(visitor, run, trials, tmp_path):
    create_study(tmp_path, ["shoe"], memory=QUICK, recruitment=PROLIFIC, questions=[])
    with ServerProcess.viewchain(tmp_path) as server:
        nginx, url = start_nginx(tmp_path, server.url)
        try:
            person = visitor(ignore_https_errors=True).begin(link(url, "memory", 1))
            person.wait("respond")
            person.turn_to(person.trial["stimulus"]["view"])
            server.kill()
            person.page.click("#next")
            expect(person.page.locator("#offline")).to_be_visible()
            server.start()
            person.page.click("#next:text('Continue')")
            expect(person.page.locator("#code")).to_have_text("MEMORY1")

            page, password = person.page, run("password", tmp_path).split()[-1]
            page.goto(f"{url}/dashboard")
            page.get_by_label("Password").fill(password)
            page.keyboard.press("Enter")
            expect(page.locator("#memory")).to_contain_text("1 of 10,000 responses")
            assert [cookie["secure"] for cookie in page.context.cookies()] == [True]
        finally:
            nginx.terminate()
            nginx.wait()
    assert [trial.status for trial in trials()] == ["accepted"]
    logs = [(tmp_path / name).read_text() for name in ("viewchain.log", "server.log")]
    assert "/api/join" in logs[0] and "Session 1 ended: completed" in logs[1]
    assert prolific_ids(1)["PROLIFIC_PID"] not in "".join(logs)
