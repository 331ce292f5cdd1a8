"""What every benchmark shares: figures with their targets, and the cost of a command."""
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from typing import Optional


@dataclass
class Figure:
    """One line of results. With no bound it is only shown."""
    what: str
    value: float
    unit: str = "x"
    at_least: Optional[float] = None
    at_most: Optional[float] = None

    @property
    def met(self):
        return ((self.at_least is None or self.value >= self.at_least)
                and (self.at_most is None or self.value <= self.at_most))

    def __str__(self):
        number = f"{self.value:,.0f}" if abs(self.value) >= 100 else f"{self.value:.3g}"
        bounds = [f"{words} {bound:,g}" for words, bound in
                  (("at least", self.at_least), ("at most", self.at_most)) if bound is not None]
        verdict = f"{', '.join(bounds)}: {'met' if self.met else 'MISSED'}" if bounds else ""
        return f"{self.what:58} {number:>9} {self.unit:5} {verdict}".rstrip()


@dataclass
class Cost:
    cpu_s: float  # user and system
    wall_s: float


def cost_of(command, stdin=os.devnull):
    """Runs a command, which must succeed, with a file as its input and its output thrown away."""
    with open(stdin, "rb") as source, tempfile.TemporaryFile() as errors:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdin=source,
                                   stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            errors.seek(0)
            raise RuntimeError(f"{command} failed: {errors.read().decode(errors='replace')}")
    return Cost(usage.ru_utime + usage.ru_stime, wall_s)


def least_cpu_s(*jobs, rounds=5):
    """The least CPU time of each job, a function that returns a Cost. They take turns, so that a
    busy spell on the machine falls on all alike."""
    table = [[job().cpu_s for job in jobs] for _ in range(rounds)]
    return [min(column) for column in zip(*table)]


def peak_memory_mb(command):
    """GNU time starts the command, since a child of Python would count Python's memory too."""
    with tempfile.NamedTemporaryFile("r") as result:
        cost_of(["/usr/bin/time", "-f", "%M", "-o", result.name, *command])
        return int(result.read()) * 1024 / 1e6
