"""Timing and reporting that every benchmark shares."""

import os
import subprocess
import sys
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


# A child's peak memory starts from its parent's, so a small process stands between the benchmark and the job.
_LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(bool(status))
"""


def process(*arguments):
    """The cost of running Python with these arguments, as a whole process."""
    job = [sys.executable, *map(str, arguments)]
    done = subprocess.run([sys.executable, "-c", _LAUNCHER, *job], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{arguments} failed: {done.stderr}")
    return Cost(*map(float, done.stdout.split()))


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
