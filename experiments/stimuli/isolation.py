"""Native 3D libraries can crash on what they are given, so they run in a process of their own."""

from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from joblib.externals.loky import ProcessPoolExecutor

from models.errors import InputError

T = TypeVar("T")


def run_isolated(function: Callable[..., T], *arguments: Any, if_crashed: str) -> T:
    """Call a function in a fresh process; a crash there is an `InputError` here."""
    with ProcessPoolExecutor(1, env={"PYTHONFAULTHANDLER": ""}) as worker:
        try:
            return worker.submit(function, *arguments).result()
        except BrokenProcessPool:
            raise InputError(if_crashed) from None
