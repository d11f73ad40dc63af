"""The Flask application."""

import logging
import mimetypes
from importlib.resources import files

from flask import Flask, Response
from sqlalchemy.exc import OperationalError, TimeoutError

from app.web import api, dashboard, login, pages
from app.web.site import Site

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
    app = Flask("app", static_folder=str(files("static")), static_url_path="/static")
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.extensions["site"] = site
    login.install(app, site)
    for blueprint in (pages.blueprint, api.blueprint, dashboard.blueprint):
        app.register_blueprint(blueprint)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.extend(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    @app.errorhandler(OperationalError)
    @app.errorhandler(TimeoutError)
    def database_unavailable(error: Exception) -> tuple[dict[str, str], int]:
        """Pages try again, so nothing is lost."""
        logging.getLogger("viewchain").error("Database: %s", getattr(error, "orig", error))
        return {"status": "the database is unavailable"}, 503

    return app
