"""Timing and reporting that every benchmark shares."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Cost:
    wall: float
    cpu: float
    mebibytes: float

    def __str__(self):
        return f"{self.wall:7.2f} s wall {self.cpu:7.2f} s CPU {self.mebibytes:6.0f} MiB"


def test_data():
    """The folder of reference cases and results."""
    return Path(os.environ["PALEOGP_TEST_DATA"])


def timed(function, repeats=1):
    """The last result of `function`, and its shortest wall time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return result, min(times)


def process(*arguments):
    """The cost of running Python with these arguments, as a whole process."""
    with tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        child = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=messages)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        if status:
            messages.seek(0)
            raise RuntimeError(f"{arguments} failed: {messages.read()}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def command(*arguments):
    """The cost of one `paleogp` command."""
    return process("-m", "paleogp", *arguments)


def show(name, measured, at_least=None, at_most=None):
    """Print one figure, beside its target where it has one."""
    line = f"{name:<70} {measured:12.4g}"
    if at_least is not None or at_most is not None:
        met = (at_least is None or measured >= at_least) and (at_most is None or measured <= at_most)
        target = " and ".join(f"{sign} {end}" for sign, end in (("≥", at_least), ("≤", at_most)) if end is not None)
        line += f"   target {target}: {'met' if met else 'MISSED'}"
    print(line, flush=True)
