"""The Flask application."""

import logging
import mimetypes
from importlib.resources import files

from flask import Flask, Response, render_template, request

from viewchain.app.web import api, dashboard, login, pages
from viewchain.app.web.site import Site
from viewchain.experiments.database.connection import DatabaseUnavailableError
from viewchain.experiments.tasks.responses import plain

MAX_REQUEST_BYTES = 256_000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

mimetypes.add_type("text/javascript", ".js")  # Windows may call it plain text, which won't run.


def create_app(site: Site) -> Flask:
    """The WSGI application of a study."""
    app = Flask(
        "viewchain.app", static_folder=str(files("viewchain.static")), static_url_path="/static"
    )
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.json.default = plain  # type: ignore[attr-defined]
    app.extensions["site"] = site
    login.install(app, site)
    for blueprint in (pages.blueprint, api.blueprint, dashboard.blueprint):
        app.register_blueprint(blueprint)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.extend(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.errorhandler(DatabaseUnavailableError)
    def database_unavailable(error: Exception) -> tuple[dict[str, str] | str, int]:
        """Scripts try again by themselves, and so does the page that people are shown."""
        logging.getLogger("viewchain").error("%s", error)
        if request.blueprint == "api" or request.endpoint == "pages.health":
            return {"status": "the database is unavailable"}, 503
        study = site.study
        page = {"title": study.settings.title, "language": study.text["language"]}
        return render_template("unavailable.html", text=study.text, **page), 503

    return app
