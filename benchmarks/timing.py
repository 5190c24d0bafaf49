"""Times our code and a peer's in turns, so that both meet the same machine."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

Work = Callable[[], object]

_ROUND_SECONDS = 0.005
_SECONDS_PER_CASE = 3.0
_MIN_ROUNDS = 15


class Pair(NamedTuple):
    """Two ways to do one job. `results` returns what each of them last produced."""

    ours: Work
    peer: Work
    results: Callable[[], tuple[object, object]] | None = None
    tolerance: float = 0


def ratio(pair: Pair) -> float:
    """Check that both sides agree. Return the median, over rounds, of our time over the peer's."""
    pair.ours()
    calls = max(1, round(_ROUND_SECONDS * 3 / seconds(pair.peer, 3)))
    if pair.results:
        ours, theirs = map(np.asarray, pair.results())
        np.testing.assert_allclose(ours, theirs, rtol=0, atol=pair.tolerance)
    ratios: list[float] = []
    deadline = time.perf_counter() + _SECONDS_PER_CASE
    while len(ratios) < _MIN_ROUNDS or time.perf_counter() < deadline:
        # Each side goes first once, since the second finds warmer caches.
        order = (pair.ours, pair.peer, pair.peer, pair.ours)
        first, second, third, fourth = (seconds(work, calls) for work in order)
        ratios.append((first + fourth) / (second + third))
    return statistics.median(ratios)


def seconds(work: Work, calls: int = 1) -> float:
    """Return how long some calls take in all."""
    start = time.perf_counter()
    for _ in range(calls):
        work()
    return time.perf_counter() - start


def python(code: str, stdin: bytes = b"") -> bytes:
    """Run code in a fresh Python, and return what it printed."""
    command = [sys.executable, "-c", code]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout
