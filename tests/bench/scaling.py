#!/usr/bin/env python3
"""Measures how a sweep divides over MPI ranks, and how much of a stopped run is repeated.

It needs NumPy, GNU time, Open MPI and FOLDGRID_DATA. Ranks beyond the cores are oversubscribed, so
their CPU time is meaningful but their wall time is not.
"""

import argparse
import hashlib
import os
import signal
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from measure import Argument, capture_output, format_seconds, print_table, read_clock, to_arguments
from workloads import COSTS, TAGGING, Grid, Workloads, read_sentences

LABEL_COUNT = 800
STOP_FRACTION = 0.7


@dataclass(frozen=True)
class Sweep:
    foldgrid: Path
    grid: Grid

    def get_results_path(self, name: str) -> Path:
        return self.grid.path.with_name(f"{self.grid.path.stem}-{name}.h5")

    def make_command(self, name: str, thread_count: int = 1) -> list[Argument]:
        options: list[Argument] = ["-o", self.get_results_path(name), "--threads", thread_count]
        return [self.foldgrid, "run", self.grid.path, *options]

    def hash_predictions(self, name: str) -> str:
        command: list[Argument] = [self.foldgrid, "export", self.get_results_path(name)]
        digest = hashlib.sha256()
        with subprocess.Popen(
            to_arguments([*command, "predictions"]), stdout=subprocess.PIPE
        ) as process:
            assert process.stdout is not None
            while chunk := process.stdout.read(1 << 20):
                digest.update(chunk)
        if process.returncode != 0:
            raise SystemExit(f"cannot export the predictions of {self.get_results_path(name)}")
        return digest.hexdigest()

    def check_predictions(self, name: str, expected_hash: str) -> None:
        if self.hash_predictions(name) != expected_hash:
            raise SystemExit(f"the predictions of run {name} differ from those of one thread")


def measure_ranks(sweep: Sweep, name: str, rank_count: int) -> tuple[float, list[float]]:
    """The wall time, and each rank's CPU time."""
    with tempfile.TemporaryDirectory() as directory:
        script = 'exec env time -o "$0/${OMPI_COMM_WORLD_RANK:-0}" -f "%U %S" "$@"'
        launcher = ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", str(rank_count)]
        command = ["sh", "-c", script, directory, *sweep.make_command(name)]
        start = time.perf_counter()
        capture_output(*(launcher if rank_count > 1 else []), *command)
        wall_seconds = time.perf_counter() - start
        reports = [path.read_text() for path in Path(directory).iterdir()]
    return wall_seconds, [sum(map(float, report.split())) for report in reports]


def generate_rank_rows(sweep: Sweep, rank_counts: Sequence[int]) -> Iterator[list[str]]:
    serial_wall_seconds, (serial_seconds,) = measure_ranks(sweep, "1", 1)
    expected_hash = sweep.hash_predictions("1")
    yield ["1", format_seconds(serial_wall_seconds), *[format_seconds(serial_seconds)] * 2]
    # Cores that share a cache slow each other down, which bounds the gain from a second rank.
    with ThreadPoolExecutor(2) as pool:
        runs = list(pool.map(lambda name: measure_ranks(sweep, name, 1), ["first", "second"]))
    yield [
        "1, beside another run",
        format_seconds(sum(wall_seconds for wall_seconds, _ in runs) / 2),
        *[format_seconds(sum(cpu_seconds[0] for _, cpu_seconds in runs) / 2)] * 2,
    ]
    for rank_count in rank_counts:
        wall_seconds, cpu_seconds = measure_ranks(sweep, str(rank_count), rank_count)
        sweep.check_predictions(str(rank_count), expected_hash)
        busiest, total = max(cpu_seconds), sum(cpu_seconds)
        yield [
            str(rank_count),
            f"{format_seconds(wall_seconds)}, {serial_wall_seconds / wall_seconds:.2f}x as fast",
            f"{format_seconds(busiest)}, 1/{serial_seconds / busiest:.1f}",
            f"{format_seconds(total)}, {total / serial_seconds:.2f}x",
        ]


def make_frequent_words_grid(workloads: Workloads) -> Grid:
    """A token's lowercased form, if it is among the most frequent, from its neighbours."""
    sentences = read_sentences(workloads.get_ewt_path("dev"))
    counts = Counter(token[1].lower() for sentence in sentences for token in sentence.tokens)
    ranks = {word: rank for rank, (word, _) in enumerate(counts.most_common(LABEL_COUNT - 1))}
    corpus = workloads.write_relabelled_corpus(
        "frequent-words", "dev", lambda token: f"w{ranks.get(token[1].lower(), '-other')}"
    )
    features = {name: TAGGING[name] for name in ("left", "right", "left2", "right2")}
    grid = workloads.make_tagging_grid(corpus, features)
    return grid.make_variant("five-costs", has_ablation=False, c=[*COSTS, 100])


def measure_run(sweep: Sweep, name: str) -> tuple[float, float]:
    """The time by `read_clock`, and the wall time."""
    start, wall_start = read_clock(), time.perf_counter()
    capture_output(*sweep.make_command(name))
    return read_clock() - start, time.perf_counter() - wall_start


def generate_resume_rows(sweep: Sweep) -> Iterator[list[str]]:
    full_seconds, wall_seconds = measure_run(sweep, "full")
    expected_hash = sweep.hash_predictions("full")
    for stop_signal in (signal.SIGTERM, signal.SIGKILL):
        start = read_clock()
        command = to_arguments(sweep.make_command(stop_signal.name))
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
            time.sleep(STOP_FRACTION * wall_seconds)
            run.send_signal(stop_signal)
        stopped_seconds = read_clock() - start
        resumed_seconds, _ = measure_run(sweep, stop_signal.name)
        sweep.check_predictions(stop_signal.name, expected_hash)
        fractions = (f"{value / full_seconds:.0%}" for value in (stopped_seconds, resumed_seconds))
        yield [stop_signal.name, format_seconds(full_seconds), *fractions]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("section", choices=["ranks", "resume"])
    parser.add_argument(
        "--foldgrid",
        type=Path,
        default=Path(__file__).resolve().parents[2] / "build/foldgrid",
        metavar="PROGRAM",
        help="default: build/foldgrid",
    )
    parser.add_argument(
        "--ranks",
        type=int,
        nargs="+",
        default=[2, 7, 32, 128],
        metavar="COUNT",
        help="the rank counts to compare with one rank (default: 2 7 32 128)",
    )
    options = parser.parse_args()
    if "FOLDGRID_DATA" not in os.environ:
        parser.error("set FOLDGRID_DATA to the directory that grids/fetch-data fills")
    if min(options.ranks) < 2 or len(set(options.ranks)) < len(options.ranks):
        parser.error(f"--ranks is {options.ranks}, expected distinct counts of at least 2")

    with tempfile.TemporaryDirectory() as directory:
        workloads = Workloads(Path(os.environ["FOLDGRID_DATA"]).resolve(), Path(directory))
        if options.section == "ranks":
            grid = workloads.make_tagging_grid(workloads.get_ewt_path("train"))
            grid.write()
            header = ["Ranks", "Wall time", "CPU time, busiest rank", "CPU time, all ranks"]
            print_table(header, generate_rank_rows(Sweep(options.foldgrid, grid), options.ranks))
        else:
            sweep = Sweep(options.foldgrid, make_frequent_words_grid(workloads))
            sweep.grid.write()
            header = ["Signal", "Uninterrupted", "Stopped after", "Resumed run"]
            print_table(header, generate_resume_rows(sweep))


if __name__ == "__main__":
    main()
