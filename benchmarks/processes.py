"""Servers as processes of their own, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

import urllib3


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class ServerProcess:
    """A command that listens on a port, with all its children."""

    def __init__(
        self,
        command: Sequence[str | Path],
        port: int,
        folder: Path,
        env: Mapping[str, str] | None = None,
    ):
        self.url = f"http://127.0.0.1:{port}"
        self._command, self._folder, self._env = command, folder, env

    @classmethod
    def viewchain(
        cls, folder: Path, workers: int | None = None, env: Mapping[str, str] | None = None
    ) -> Self:
        port = free_port()
        options = ["--port", str(port), *(["--workers", str(workers)] if workers else [])]
        return cls(
            [sys.executable, "-m", "viewchain", "serve", folder, *options], port, folder, env
        )

    def start(self) -> None:
        log = self._folder / "server.log"
        with log.open("a") as output:
            self.process = subprocess.Popen(
                self._command,
                cwd=self._folder,
                env=self._env,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        while self.process.poll() is None:
            with suppress(urllib3.exceptions.HTTPError):
                urllib3.request("GET", f"{self.url}/health", retries=False, timeout=60)
                return
            time.sleep(0.1)
        raise RuntimeError(f"the server did not start:\n{log.read_text()[-2000:]}")

    def kill(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
