#!/usr/bin/env python3
"""Times foldgrid and its peers, and prints the tables of docs/performance.md.

It needs scikit-learn, GNU time and FOLDGRID_DATA. On a busy machine, set BENCH_CPU_TIME=1 to
measure CPU time instead of wall time.
"""

import argparse
import os
import tempfile
from pathlib import Path

import sklearn
from threadpoolctl import threadpool_limits

import commands
import sweeps
import targets
from liblinear import VERSION, Liblinear
from measure import capture_output, describe_cpu
from peers import Programs
from workloads import Workloads

TARGET_SECTIONS = {
    "tables": targets.benchmark_tables,
    "other-tables": targets.benchmark_other_tables,
    "text": targets.benchmark_text,
    "million-rows": targets.benchmark_million_rows,
    "table-growth": targets.benchmark_table_growth,
    "many-labels": targets.benchmark_many_labels,
    "lists": targets.benchmark_lists,
}
SECTIONS = TARGET_SECTIONS | {
    "other-text": sweeps.benchmark_other_text,
    "hard": sweeps.benchmark_hard,
    "search": sweeps.benchmark_search,
    "one-fit": sweeps.benchmark_one_fit,
    "cores": sweeps.benchmark_cores,
    "text-growth": sweeps.benchmark_text_growth,
    "commands": commands.benchmark_commands,
    "readers": commands.benchmark_readers,
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sections",
        nargs="*",
        metavar="SECTION",
        help=f"by default {', '.join(TARGET_SECTIONS)}; or all; or any of those and "
        + ", ".join(name for name in SECTIONS if name not in TARGET_SECTIONS),
    )
    parser.add_argument(
        "--liblinear",
        type=Path,
        required=True,
        metavar="DIRECTORY",
        help="the source of LIBLINEAR 2.50, after `make all lib`",
    )
    parser.add_argument(
        "--foldgrid",
        type=Path,
        default=Path(__file__).resolve().parents[2] / "build/foldgrid",
        metavar="PROGRAM",
        help="default: build/foldgrid",
    )
    parser.add_argument(
        "--baseline",
        type=Path,
        metavar="PROGRAM",
        help="an earlier foldgrid, with which `lists` also compares",
    )
    parser.add_argument(
        "--sample",
        type=float,
        default=2,
        metavar="SECONDS",
        help="a peer's time per sweep; it runs at least one cell of each C (default: 2)",
    )
    parser.add_argument(
        "--work",
        type=Path,
        metavar="DIRECTORY",
        help="keeps the generated grids and data there, and reuses the data",
    )
    options = parser.parse_args()
    if unknown := set(options.sections) - {*SECTIONS, "all"}:
        parser.error(f"no section {', '.join(sorted(unknown))}; there are {', '.join(SECTIONS)}")
    if "FOLDGRID_DATA" not in os.environ:
        parser.error("set FOLDGRID_DATA to the directory that grids/fetch-data fills")
    return options


def main() -> None:
    options = parse_options()
    programs = Programs(
        options.foldgrid.resolve(),
        options.baseline and options.baseline.resolve(),
        Liblinear(options.liblinear.resolve()),
        options.sample,
    )
    print(f"CPU: {describe_cpu()}. {capture_output(programs.foldgrid, '--version').strip()},")
    print(f"LIBLINEAR {VERSION / 100:.2f}, scikit-learn {sklearn.__version__}.")
    with tempfile.TemporaryDirectory() as temporary_directory, threadpool_limits(1):
        directory = (options.work or Path(temporary_directory)).resolve()
        directory.mkdir(parents=True, exist_ok=True)
        workloads = Workloads(Path(os.environ["FOLDGRID_DATA"]).resolve(), directory)
        for name in SECTIONS if "all" in options.sections else options.sections or TARGET_SECTIONS:
            print(f"\n## {name}")
            SECTIONS[name](programs, workloads)


if __name__ == "__main__":
    main()
