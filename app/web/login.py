"""The dashboard's login. Until `viewchain password` has been run, there is no way in."""

import logging
from datetime import timedelta
from ipaddress import ip_address

from flask import (
    Blueprint,
    Flask,
    Request,
    abort,
    redirect,
    render_template,
    request,
    session,
    url_for,
)
from flask.sessions import SecureCookieSession, SecureCookieSessionInterface
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address
from flask_login import LoginManager, UserMixin, current_user, login_user
from flask_wtf.csrf import CSRFProtect
from werkzeug import Response
from werkzeug.security import check_password_hash

from app.web.site import Site, site
from experiments.admission import digest
from experiments.database import get_fact

PREFIX = "/dashboard"
_csrf = CSRFProtect()
_log = logging.getLogger("viewchain")


class _Researcher(UserMixin):
    def __init__(self, password_hash: str):
        self.id = digest(password_hash)  # so that a new password ends every login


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
        PERMANENT_SESSION_LIFETIME=timedelta(hours=12),
        WTF_CSRF_CHECK_DEFAULT=False,  # `guard` checks, and only where there are cookies
        WTF_CSRF_TIME_LIMIT=None,
    )
    _csrf.init_app(app)
    LoginManager(app).user_loader(_researcher)

    limiter = Limiter(get_remote_address, app=app, storage_uri="memory://")
    app.extensions["viewchain.limiter"] = limiter
    attempts = limiter.limit(
        "5/minute;30/hour", methods=["POST"], deduct_when=lambda reply: reply.status_code == 401
    )
    blueprint = Blueprint("login", __name__, url_prefix=PREFIX)
    blueprint.before_request(guard)
    blueprint.add_url_rule("/login", view_func=attempts(login), methods=["GET", "POST"])
    blueprint.add_url_rule("/logout", view_func=logout, methods=["POST"])
    app.register_blueprint(blueprint)


def guard() -> Response | None:
    """Runs before every request to the dashboard."""
    if not (request.is_secure or ip_address(request.remote_addr or "::").is_loopback):
        abort(403, "The dashboard answers only over HTTPS, or on the server's own machine.")
    _csrf.protect()
    if request.endpoint == "login.login" or current_user.is_authenticated:
        return None
    return redirect(url_for("login.login"))


def login() -> Response | tuple[str, int]:
    password_hash, wrong = _password_hash(), False
    if request.method == "POST":
        if password_hash and check_password_hash(password_hash, request.form["password"].strip()):
            _log.info("Dashboard login from %s", request.remote_addr)
            login_user(_Researcher(password_hash))
            return redirect(url_for("dashboard.overview"))
        _log.warning("Wrong dashboard password from %s", request.remote_addr)
        wrong = True
    title = site().study.settings.title
    page = render_template("login.html", title=title, locked=not password_hash, wrong=wrong)
    return page, 401 if wrong else 200


def logout() -> Response:
    session.clear()
    return redirect(url_for("login.login"))


def _password_hash() -> str | None:
    with site().database.read() as connection:
        return get_fact(connection, "password")


def _researcher(login_id: str) -> _Researcher | None:
    researcher = _Researcher(_password_hash() or "")
    return researcher if researcher.id == login_id else None
