"""Timing a peer's calls."""

import os
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

CORES = len(os.sched_getaffinity(0))

Input = TypeVar("Input")


def milliseconds(work: Callable[[Input], object], argument: Input) -> float:
    began = time.perf_counter()
    work(argument)
    return (time.perf_counter() - began) * 1000


def warm_times(work: Callable[[Input], object], arguments: Sequence[Input]) -> list[float]:
    """The milliseconds of each call, after a few that don't count."""
    for argument in arguments[:3]:
        work(argument)
    return [milliseconds(work, argument) for argument in arguments]
