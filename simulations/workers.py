"""Running independent pieces of work side by side: on this machine, or on a Dask cluster."""

import logging
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

from viewchain.models.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

# Wraps results as they come, given a description and their number, to show progress.
Tracker = Callable[[Iterator[Any], str, int], Iterable[Any]]

_CONNECT_S = 10
_BATCHES_A_THREAD = 3
_log = logging.getLogger("viewchain")


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # on this machine; None is one for each core
    track: Tracker = lambda results, description, total: results
    scheduler: str | None = None  # the address of a Dask scheduler, in place of this machine

    def __post_init__(self) -> None:
        if self.scheduler and not find_spec("distributed"):
            raise InputError(
                "--scheduler needs viewchain's extra `cluster`: pip install distributed"
            )

    def map(
        self,
        function: Callable[[T], R],
        items: Sequence[T],
        description: str,
        pure_python: bool = False,
    ) -> list[R]:
        """``function`` of each item, in order. Work in ``pure_python`` gets processes.

        The work may be done elsewhere, and more than once, so it must touch no file.
        """
        return list(self.stream(function, items, description, pure_python))

    def stream(
        self,
        function: Callable[[T], R],
        items: Sequence[T],
        description: str,
        pure_python: bool = False,
    ) -> Iterator[R]:
        """The same as they come, for results too large to hold."""
        if self.scheduler:
            setting = _cluster(self.scheduler, len(items))
            # Bound, not given as arguments: joblib would park those on a worker, which may die.
            tasks = [delayed(partial(_on_one_thread, function, item))() for item in items]
        else:
            setting = _this_machine(min(self.jobs or -1, max(len(items), 1)), pure_python)
            tasks = [delayed(function)(item) for item in items]
        with setting as parallel:
            yield from self.track(parallel(tasks), description, len(items))


@contextmanager
def _this_machine(jobs: int, pure_python: bool) -> Iterator[Parallel]:
    backend = (
        {"backend": "loky", "inner_max_num_threads": 1} if pure_python else {"backend": "threading"}
    )
    # BLAS rounds differently on more threads, and results must not depend on the workers.
    with threadpool_limits(1, "blas"), parallel_config(**backend):
        yield Parallel(jobs, return_as="generator")


@contextmanager
def _cluster(address: str, items: int) -> Iterator[Parallel]:
    from distributed import Client, KilledWorker
    from distributed.comm import CommClosedError

    try:
        client = Client(address, timeout=_CONNECT_S)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        if not client.nthreads():
            _log.warning("Waiting for the cluster's first worker")
            client.wait_for_workers(1)
        for worker, theirs in client.run(version, "viewchain", on_error="return").items():
            if isinstance(theirs, ImportError | str) and theirs != version("viewchain"):
                raise InputError(
                    f"the worker {worker} needs viewchain {version('viewchain')} installed"
                )
        threads = max(sum(client.nthreads().values()), 2)
        size = -(-items // (_BATCHES_A_THREAD * threads))  # A batch has one copy of shared data.
        try:
            with parallel_config("dask", client=client, wait_for_workers_timeout=0) as config:
                # Told of a single thread, joblib would do the work here.
                config["backend"].effective_n_jobs = lambda jobs: threads
                yield Parallel(-1, return_as="generator", batch_size=size or 1, pre_dispatch="all")
        except (CancelledError, CommClosedError):
            raise InputError(f"the scheduler at {address} went away; nothing was written") from None
        except KilledWorker:
            raise InputError("workers keep dying on the same task; give them more memory") from None


def _on_one_thread(function: Callable[[T], R], item: T) -> R:
    threadpool_limits(1, "blas")  # It is never lifted, since a worker's other threads rely on it.
    # A library's own use of joblib would go back to the cluster, and could wait for ever.
    with parallel_config("sequential"):
        return function(item)
