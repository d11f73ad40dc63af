"""A local stand-in for Prolific, written from its OpenAPI specification.

Like the real one, it pays a bulk bonus again each time that it is asked, shows bonuses only later,
and answers a page past the end with 404.
"""

import threading
from collections import defaultdict
from contextlib import contextmanager
from decimal import Decimal

from flask import Flask, abort, request
from werkzeug.serving import make_server

STUDY_FIELDS = {
    *("name", "description", "external_study_url", "prolific_id_option", "completion_codes"),
    *("total_available_places", "estimated_completion_time", "reward"),
}


class MockProlific:
    def __init__(self):
        self.studies, self.submissions, self.bulks = {}, {}, {}
        self.paid = defaultdict(list)  # cents by submission, as money really left
        self.shown = {}  # the same, as the API shows it so far
        self.calls = []
        # Called with the call's number, "before" or "after" it takes effect. It may stall or abort.
        self.mishap = lambda number, when: None
        self.app = app = Flask("prolific")

        @app.before_request
        def authorise():
            if request.headers.get("Authorization") != "Token secret":
                abort(401)
            self.calls.append(f"{request.method} {request.url_rule}")
            request.number = len(self.calls)
            self.mishap(request.number, "before")

        @app.after_request
        def afterwards(response):
            if response.status_code < 300:
                self.mishap(request.number, "after")
            return response

        @app.post("/studies/")
        def draft():
            if STUDY_FIELDS - request.json.keys() or not isinstance(request.json["reward"], int):
                abort(400)
            study_id = f"c{len(self.studies) + 1:023x}"
            self.studies[study_id] = request.json | {"id": study_id, "status": "UNPUBLISHED"}
            return self.studies[study_id], 201

        @app.route("/studies/<study_id>/", methods=["GET", "PATCH"])
        def study(study_id):
            found = self.studies.get(study_id) or abort(404)
            if request.method == "PATCH":
                if request.json.keys() - {"internal_name", "total_available_places"}:
                    abort(400)
                found.update(request.json)
            return found

        @app.post("/studies/<study_id>/transition/")
        def publish(study_id):
            if (request.json["action"], self.studies[study_id]["status"]) != (
                "PUBLISH",
                "UNPUBLISHED",
            ):
                abort(400)
            self.studies[study_id]["status"] = "ACTIVE"
            return self.studies[study_id]

        @app.get("/submissions/")
        def listing():
            found = [s for s in self.submissions.values() if s["study_id"] == request.args["study"]]
            size, page = (
                min(request.args.get("page_size", 20, int), 20),
                request.args.get("page", 1, int),
            )
            if page > 1 and (page - 1) * size >= len(found):
                abort(404)
            more = f"{request.base_url}?page={page + 1}" if page * size < len(found) else None
            return {
                "results": found[(page - 1) * size : page * size],
                "_links": {"next": {"href": more}},
            }

        @app.get("/submissions/<submission>/")
        def detail(submission):
            return self.submissions[submission] | {"bonus_payments": self.shown.get(submission, [])}

        @app.post("/submissions/<submission>/transition/")
        def approve(submission):
            found = self.submissions[submission]
            if request.json["action"] != "APPROVE" or found["status"] not in (
                "AWAITING REVIEW",
                "APPROVED",
            ):
                abort(400)
            found["status"] = "APPROVED"
            return found

        @app.post("/submissions/bonus-payments/")
        def set_up():
            lines = [line.split(",") for line in request.json["csv_bonuses"].split("\n")]
            studies = {self.submissions.get(who, {}).get("study_id") for who, _ in lines}
            if len(lines) > 200 or studies != {request.json["study_id"]}:
                abort(400)
            bulk = f"bulk{len(self.bulks)}"
            self.bulks[bulk] = [(who, float(Decimal(amount) * 100)) for who, amount in lines]
            cents = sum(amount for _, amount in self.bulks[bulk])
            return {"id": bulk, "amount": cents, "total_amount": cents * 4 / 3}, 201

        @app.post("/bulk-bonus-payments/<bulk>/pay/")
        def pay(bulk):
            for who, cents in self.bulks[bulk]:
                self.paid[who].append(cents)
            return '"The request has been received."', 202

    def submit(self, link, status):
        self.submissions[link["SESSION_ID"]] = {
            "id": link["SESSION_ID"],
            "participant_id": link["PROLIFIC_PID"],
            "study_id": link["STUDY_ID"],
            "status": status,
        }

    def catch_up(self):
        """Minutes pass, and the bonuses show."""
        self.shown = {who: list(amounts) for who, amounts in self.paid.items()}

    @contextmanager
    def serving(self, monkeypatch):
        server = make_server("127.0.0.1", 0, self.app, threaded=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("PROLIFIC_API_URL", f"http://127.0.0.1:{server.port}")
        monkeypatch.setenv("PROLIFIC_TOKEN", "secret")
        try:
            yield self
        finally:
            server.shutdown()
