"""The sections that measure the project's speed and memory targets."""

import re
from collections.abc import Iterator
from dataclasses import replace

from comparisons import (
    ONE_FIT_COLUMNS,
    compare_one_fit,
    compare_sizes,
    compare_sweeps,
    format_times,
)
from liblinear import PRIMAL
from measure import (
    Argument,
    capture_output,
    format_ratio,
    format_seconds,
    measure_cost,
    print_table,
)
from peers import Programs
from workloads import Workloads


def benchmark_tables(programs: Programs, workloads: Workloads) -> None:
    names = ("spam", "letter", "dna", "caravan")
    compare_sweeps(programs, {f"`{name}`": workloads.make_table_grid(name) for name in names})


def benchmark_other_tables(programs: Programs, workloads: Workloads) -> None:
    names = ("vehicle", "sonar", "glass", "ionosphere", "votes")
    grids = {f"`{name}`": workloads.make_table_grid(name) for name in names}
    compare_sweeps(programs, grids, min_peer_seconds=1)


def benchmark_text(programs: Programs, workloads: Workloads) -> None:
    tagging = workloads.make_tagging_grid(workloads.get_ewt_path("dev"))
    grids = {
        "Tagging, 25,147 tokens, 17 labels": tagging,
        "Conjunctions, 204,577 rows, 2 labels": workloads.make_conjunctions_grid(),
    }
    compare_sweeps(programs, grids)


def benchmark_million_rows(programs: Programs, workloads: Workloads) -> None:
    grid = workloads.make_measures_grid(800_000, test_row_count=200_000)
    rows = compare_one_fit(programs, grid.make_variant("one-fit", False, c=1), [PRIMAL])
    print_table(ONE_FIT_COLUMNS, rows)


def benchmark_table_growth(programs: Programs, workloads: Workloads) -> None:
    grids = [workloads.make_measures_grid(row_count) for row_count in (100_000, 1_000_000)]
    compare_sizes(programs, ["100,000 rows", "1,000,000 rows"], {"SVM, 15 numbers": grids})


def benchmark_many_labels(programs: Programs, workloads: Workloads) -> None:
    grid = workloads.make_passages_grid(5000)
    model, results = grid.path.with_suffix(".model"), grid.path.with_suffix(".h5")
    summary = " ".join(
        capture_output(programs.foldgrid, "check", grid.write(), "--threads=1").split()
    )

    def format_row(estimate_pattern: str, command: str, *arguments: Argument) -> list[str]:
        """`estimate_pattern` matches the megabytes that add up to the command's estimate."""
        numbers = re.findall(estimate_pattern.format("([0-9,]+) MB"), summary)
        if not numbers:
            raise SystemExit(f"`check` printed no estimate for {command}: {summary}")
        estimate = sum(int(number.replace(",", "")) for number in numbers)
        program: list[Argument] = ["env", "OMP_NUM_THREADS=1", programs.foldgrid, command]
        cost = measure_cost(*program, *arguments, prepare=lambda: results.unlink(missing_ok=True))
        sizes = (f"{size:,.0f} MB" for size in (cost.megabytes, estimate))
        ratio = format_ratio(cost.megabytes / estimate)
        return [f"`{command}`", format_seconds(cost.seconds), *sizes, ratio]

    def generate_rows() -> Iterator[list[str]]:
        yield format_row("{} for `train`", "train", grid.path, "svm", "-o", model)
        yield format_row("{} for `predict`", "predict", model, grid.task["train"])
        yield format_row("{} (?:per rank|more on)", "run", grid.path, "-o", results)

    print_table(["5,000 labels", "Time", "Peak memory", "`check`", "Ratio"], generate_rows())
    input_size, model_size = (path.stat().st_size / 1e6 for path in (grid.task["train"], model))
    print(f"\nThe text has {input_size:.1f} MB, and the model file {model_size:.0f} MB.")


def benchmark_lists(programs: Programs, workloads: Workloads) -> None:
    grid = workloads.make_lists_grid()
    our_seconds = programs.run_grid(grid).seconds
    libsvm = grid.path.with_suffix(".svm")
    libsvm.write_text(programs.export_libsvm(grid))
    train = (programs.liblinear.train_program, "-q", "-c", 0.1, libsvm, "/dev/null")
    peers = {"One `train -c 0.1` of LIBLINEAR": measure_cost(*train)}
    if programs.baseline:
        version = capture_output(programs.baseline, "--version").strip()
        peers[version] = replace(programs, foldgrid=programs.baseline).run_grid(grid)
    print_table(
        ["4,800 decision-list cells against", "foldgrid", "Peer", "Ratio"],
        (
            [title, format_seconds(our_seconds), *format_times(our_seconds, cost.seconds)]
            for title, cost in peers.items()
        ),
    )
