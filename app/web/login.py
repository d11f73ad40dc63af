"""The dashboard's login. Until `viewchain password` has been run, there is no way in."""

import logging
from datetime import timedelta
from ipaddress import ip_address

from flask import (
    Blueprint,
    Flask,
    Request,
    abort,
    current_app,
    redirect,
    render_template,
    request,
    session,
    url_for,
)
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask_login import LoginManager, UserMixin, current_user, login_user
from flask_wtf.csrf import CSRFError, CSRFProtect
from limits import parse
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from werkzeug import Response
from werkzeug.security import check_password_hash

from viewchain.app.web.site import Site, site
from viewchain.experiments.database.connection import get_fact
from viewchain.experiments.database.fingerprints import digest
from viewchain.experiments.store import logins

PREFIX = "/dashboard"
_ATTEMPTS = parse("5 per 10 minutes")  # for each address, in each worker
_blueprint = Blueprint("login", __name__, url_prefix=PREFIX)
_csrf = CSRFProtect()
_log = logging.getLogger("viewchain")


class _Researcher(UserMixin):
    def __init__(self, token: str):
        self.id = token  # The database knows which are good, so a login can be ended there.


class _Cookies(SecureCookieSessionInterface):
    def open_session(self, app: Flask, request: Request) -> SecureCookieSession | None:
        if request.path.startswith(PREFIX):
            return super().open_session(app, request)
        return self.session_class()  # Participants have no cookies, and need not wait for one.

    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def install(app: Flask, site: Site) -> None:
    with site.database.read() as connection:
        app.secret_key = get_fact(connection, "secret")
    app.session_interface = _Cookies()
    app.config.update(
        SESSION_COOKIE_NAME=f"viewchain-{digest(site.study.settings.id)[:8]}",
        SESSION_COOKIE_PATH=PREFIX,
        SESSION_COOKIE_SAMESITE="Strict",
        PERMANENT_SESSION_LIFETIME=timedelta(seconds=logins.LOGIN_LASTS_S),
        WTF_CSRF_CHECK_DEFAULT=False,  # `guard` checks, and only where there are cookies
        WTF_CSRF_TIME_LIMIT=None,
    )
    _csrf.init_app(app)
    LoginManager(app).user_loader(_researcher)

    app.extensions["login attempts"] = MovingWindowRateLimiter(MemoryStorage())
    app.register_blueprint(_blueprint)
    app.register_error_handler(CSRFError, _stale_page)


@_blueprint.before_request
def guard() -> Response | None:
    """Runs before every request to the dashboard."""
    if not (request.is_secure or ip_address(request.remote_addr or "::").is_loopback):
        abort(403, "The dashboard answers only over HTTPS, or on the server's own machine.")
    _csrf.protect()
    if request.endpoint == "login.login" or current_user.is_authenticated:
        return None
    return redirect(url_for("login.login"))


@_blueprint.route("/login", methods=["GET", "POST"])
def login() -> Response | tuple[str, int]:
    password_hash, status, address = _password_hash(), 200, request.remote_addr
    if request.method == "POST":
        attempts = current_app.extensions["login attempts"]
        if not attempts.hit(_ATTEMPTS, address):
            status = 429
        elif password_hash and check_password_hash(password_hash, request.form["password"].strip()):
            attempts.clear(_ATTEMPTS, address)
            _log.info("Dashboard login from %s", address)
            with site().database.write(beside_routing=True) as connection:
                login_user(_Researcher(logins.log_in(connection)))
            return redirect(url_for("dashboard.overview"))
        else:
            _log.warning("Wrong dashboard password from %s", address)
            status = 401
    title = site().study.settings.title
    return render_template(
        "login.html", title=title, locked=not password_hash, status=status
    ), status


@_blueprint.post("/logout")
def logout() -> Response:
    with site().database.write(beside_routing=True) as connection:
        logins.log_out(connection, current_user.id)
    session.clear()
    return redirect(url_for("login.login"))


def _password_hash() -> str | None:
    with site().database.read() as connection:
        return logins.get_password_hash(connection)


def _researcher(token: str) -> _Researcher | None:
    with site().database.read() as connection:
        return _Researcher(token) if logins.is_logged_in(connection, token) else None


def _stale_page(error: CSRFError) -> tuple[str, int]:
    """A form from before the last login or logout has the wrong token."""
    return render_template("stale.html", title=site().study.settings.title), 400
