"""Runs programs on the clock, and prints tables."""

import csv
import io
import os
import platform
import resource
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

Argument = str | Path | int | float

VECTOR_WIDTHS = {
    "avx512bw": "512 bits (AVX-512)",
    "avx2": "256 bits (AVX2)",
    "sse2": "128 bits (SSE)",
    "asimd": "128 bits (NEON)",
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def read_clock() -> float:
    """Wall time. With BENCH_CPU_TIME set, the CPU time of this process and its children."""
    if "BENCH_CPU_TIME" not in os.environ:
        return time.perf_counter()
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def to_arguments(command: Sequence[Argument]) -> list[str]:
    return [str(argument) for argument in command]


def capture_output(*command: Argument) -> str:
    process = subprocess.run(to_arguments(command), capture_output=True, text=True, check=False)
    if process.returncode != 0:
        raise SystemExit(f"{' '.join(to_arguments(command))} failed:\n{process.stderr}")
    return process.stdout


def capture_tsv(*command: Argument) -> list[dict[str, str]]:
    lines = io.StringIO(capture_output(*command))
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def measure_cost(*command: Argument, prepare: Callable[[], object] = lambda: None) -> Cost:
    """Time and peak memory of an entire process: the best of up to five runs in two seconds.

    `prepare` is called before each run, off the clock. GNU time measures the memory, because a
    child of this process would inherit its peak.
    """
    runs: list[Cost] = []
    while len(runs) < 5 and sum(run.seconds for run in runs) < 2:
        prepare()
        start = read_clock()
        process = subprocess.run(
            to_arguments(["time", "-f", "\n%M", *command]),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        seconds = read_clock() - start
        if process.returncode != 0:
            raise SystemExit(f"{' '.join(to_arguments(command))} failed:\n{process.stderr}")
        runs.append(Cost(seconds, int(process.stderr.split()[-1]) * 1024 / 1e6))
    return min(runs, key=lambda run: run.seconds)


def describe_cpu() -> str:
    """The model and the widest vector extension that /proc/cpuinfo lists."""
    lines = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    fields = {key.strip(): value.strip() for key, _, value in lines}
    flags = fields.get("flags", fields.get("Features", "")).split()
    width = next((name for flag, name in VECTOR_WIDTHS.items() if flag in flags), "unknown")
    return f"{fields.get('model name', platform.machine())}, vector width {width}"


def format_seconds(value: float) -> str:
    return f"{value:,.0f} s" if value >= 100 else f"{value:.3g} s"


def format_ratio(value: float) -> str:
    return f"{value:,.0f}x" if value >= 20 else f"{value:.2f}x" if value < 2 else f"{value:.1f}x"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """In Markdown, each row as soon as it is measured."""
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
