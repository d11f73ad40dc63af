"""The Flask application."""

import mimetypes
from importlib.resources import files
from pathlib import Path

from flask import Flask, Response

from app.web import api, pages
from app.web.site import Site

MAX_REQUEST_BYTES = 64_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

mimetypes.add_type("text/javascript", ".js")  # Windows may call it plain text, which won't run.


def create_app(folder: Path | str) -> Flask:
    """The WSGI application of a study folder."""
    app = Flask("app", static_folder=str(files("static")), static_url_path="/static")
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    app.extensions["site"] = Site.open(Path(folder))
    app.register_blueprint(pages.blueprint)
    app.register_blueprint(api.blueprint)

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return app
