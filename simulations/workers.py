"""Running independent pieces of work side by side."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_limits

T = TypeVar("T")
R = TypeVar("R")

# Wraps results as they come, given a description and their number, to show progress.
Tracker = Callable[[Iterator[Any], str, int], Iterable[Any]]


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None  # None is one for each core
    track: Tracker = lambda results, description, total: results

    def map(
        self,
        function: Callable[[T], R],
        items: Sequence[T],
        description: str,
        pure_python: bool = False,
    ) -> list[R]:
        """``function`` of each item, in order. Work in ``pure_python`` gets processes."""
        backend = (
            {"backend": "loky", "inner_max_num_threads": 1}
            if pure_python
            else {"prefer": "threads"}
        )
        # BLAS rounds differently on more threads, and results must not depend on the workers.
        with threadpool_limits(1, "blas"), parallel_config(**backend):
            parallel = Parallel(self.jobs or -1, return_as="generator")
            results = parallel(delayed(function)(item) for item in items)
            return list(self.track(results, description, len(items)))
