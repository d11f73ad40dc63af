"""Serving a study with Waitress, from worker processes that share one socket."""

import gc
import logging
import multiprocessing
import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path

import numpy as np
import waitress

from viewchain.app.lanes import Lanes
from viewchain.app.web import MAX_REQUEST_BYTES, create_app
from viewchain.app.web.site import Site
from viewchain.experiments.design.study import Study, load_study
from viewchain.experiments.recruitment.uptime import noting_uptime
from viewchain.experiments.session.pilot import Pilot, open_pilot
from viewchain.experiments.store.opening import Store, open_store
from viewchain.models.errors import InputError

_log = logging.getLogger("viewchain")


@dataclass
class Server:
    study: Study
    store: Store
    pilot: Pilot
    listener: socket.socket
    workers: list[BaseProcess] = field(default_factory=list)

    @property
    def url(self) -> str:
        host, port = self.listener.getsockname()[:2]
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def add_worker(self) -> None:
        worker = multiprocessing.get_context("spawn").Process(
            target=_work, args=(self.study, self.pilot, self.listener), daemon=True
        )
        worker.start()
        self.workers.append(worker)

    def run_forever(self) -> None:
        """Replace workers that are killed. One that fails by itself would only fail again."""
        while True:
            wait([worker.sentinel for worker in self.workers])
            for worker in [worker for worker in self.workers if not worker.is_alive()]:
                if (worker.exitcode or 0) >= 0:
                    raise InputError("the server stopped, for the reason given above")
                _log.warning("Worker %s was killed; starting another", worker.pid)
                self.workers.remove(worker)
                self.add_worker()


@contextmanager
def serving(
    folder: Path, host: str = "127.0.0.1", port: int = 0, workers: int | None = None
) -> Iterator[Server]:
    """Serve for the length of the block. Port 0 is any free one.

    By default SQLite, which takes one writer at a time, gets one worker, and PostgreSQL one for
    each core, up to four.
    """
    # Read once, here. A worker that is started later must not pick up half-made edits.
    study = load_study(folder)
    # The store closes after the workers have stopped, which leaves all data in study.db itself.
    with open_store(folder) as store, _listen(host, port) as listener:
        server = Server(
            study, store, open_pilot(study, store.database, np.random.default_rng()), listener
        )
        default = 1 if store.database.is_sqlite else min(os.cpu_count() or 1, 4)
        with noting_uptime(store.database):
            try:
                for _ in range(workers or default):
                    server.add_worker()
                yield server
            finally:
                for worker in server.workers:
                    worker.terminate()
                    worker.join()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}:{port} ({error.strerror}); try another --port or --host"
        ) from None


def _work(study: Study, pilot: Pilot, listener: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    start_logging()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # Waiting one's turn is normal.
    site = Site.open(study, pilot)
    app = create_app(site)
    gc.freeze()  # Or a full collection, walking every imported module, would stall all requests.
    server = waitress.create_server(
        app,
        sockets=[listener],
        connection_limit=1000,
        asyncore_use_poll=True,
        max_request_body_size=MAX_REQUEST_BYTES,
        backlog=2048,
        # A TLS proxy on this machine says who the visitor is, and that they came by HTTPS.
        trusted_proxy="127.0.0.1",
        trusted_proxy_headers="x-forwarded-for x-forwarded-proto",
    )
    if site.database.is_local:  # Otherwise threads pay, by working while others wait for it.
        server.task_dispatcher = Lanes(server.task_dispatcher)
    server.run()


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s [%(process)d] %(message)s")
    _log.setLevel(logging.INFO)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
