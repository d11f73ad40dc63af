"""Native 3D libraries can crash on what they are given, so they run in a process of their own.

It is a plain subprocess, since a Dask worker may not start one through `multiprocessing`.
"""

import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from viewchain.models.errors import InputError

T = TypeVar("T")


def run_isolated(function: Callable[..., T], *arguments: Any, if_crashed: str) -> T:
    """Call a function in a fresh process; a crash there is an `InputError` here."""
    with tempfile.TemporaryDirectory() as scratch:
        outcome = Path(scratch, "outcome")
        # -P, or a `models` or `experiments` in the user's folder would be imported for ours.
        command = [sys.executable, "-P", "-m", __name__, str(outcome)]
        if subprocess.run(command, input=pickle.dumps((function, arguments))).returncode:
            raise InputError(if_crashed)
        result = pickle.loads(outcome.read_bytes())
    if isinstance(result, Exception):
        raise result
    return result


def _serve(outcome: Path) -> None:
    try:
        function, arguments = pickle.load(sys.stdin.buffer)
        result = function(*arguments)
    except KeyboardInterrupt:
        sys.exit(1)
    except Exception as error:
        result = error
    outcome.write_bytes(pickle.dumps(result))


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
