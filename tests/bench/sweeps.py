"""The other benchmarks of `foldgrid run`."""

import re
from dataclasses import replace

from comparisons import (
    ONE_FIT_COLUMNS,
    compare_one_fit,
    compare_sizes,
    compare_sweeps,
    format_accuracies,
    format_times,
)
from liblinear import DUAL, PRIMAL
from measure import capture_output, format_ratio, format_seconds, print_table, read_clock
from peers import Programs
from workloads import COSTS, LISTS, Grid, Workloads


def benchmark_other_text(programs: Programs, workloads: Workloads) -> None:
    grids = {
        "Tagging, 204,577 tokens": workloads.make_tagging_grid(workloads.get_ewt_path("train")),
        "162 homographs, about 90 rows each": workloads.make_homographs_grid(),
        "Genre from `words()`, 12,544 texts": workloads.make_genre_grid(),
        "Morphology, over 100 labels": workloads.make_morphology_grid(),
    }
    compare_sweeps(programs, grids)


def benchmark_hard(programs: Programs, workloads: Workloads) -> None:
    sources = {
        "Tagging": workloads.make_tagging_grid(workloads.get_ewt_path("dev")),
        "`spam`": workloads.make_table_grid("spam"),
        "`dna`": workloads.make_table_grid("dna"),
    }
    grids = {}
    for title, grid in sources.items():
        grids[f"{title}, hinge loss"] = grid.make_variant("hinge", loss="hinge")
        grids[f"{title}, C up to 1,000"] = grid.make_variant("large-c", c=[*COSTS, 100, 1000])
    compare_sweeps(programs, grids)


def benchmark_search(programs: Programs, workloads: Workloads) -> None:
    """LIBLINEAR's own search for C. It draws its own folds, which ignore documents."""
    grid = workloads.make_tagging_grid(workloads.get_ewt_path("dev"))
    grid = grid.make_variant("search", False, c=[2.0**power for power in range(-10, 11)])
    our_seconds = programs.run_grid(grid).seconds
    libsvm = grid.path.with_suffix(".svm")
    libsvm.write_text(programs.export_libsvm(grid))
    start = read_clock()
    output = capture_output(programs.liblinear.train_program, "-C", "-B", 1, libsvm)
    times = format_times(our_seconds, read_clock() - start)
    [percentage] = re.findall(r"CV accuracy = ([0-9.]+)%", output)
    accuracies = format_accuracies(programs.get_best_accuracy(grid), float(percentage) / 100)
    print_table(
        ["Sweep", "foldgrid", "`train -C`", "Ratio", "Best accuracy"],
        [["Tagging, 21 values of C", format_seconds(our_seconds), *times, accuracies]],
    )


def benchmark_one_fit(programs: Programs, workloads: Workloads) -> None:
    grids = {
        "Nouns, 25,147 tokens": workloads.make_nouns_grid("dev"),
        "Nouns, 204,577 tokens": workloads.make_nouns_grid("train"),
        "`spam`": workloads.make_table_grid("spam"),
        "`caravan`": workloads.make_table_grid("caravan"),
    }
    rows = (
        [title, *row]
        for title, grid in grids.items()
        for c in (0.01, 1)
        for row in compare_one_fit(programs, grid.make_variant("fit", False, c=c), [PRIMAL, DUAL])
    )
    print_table(["Data", *ONE_FIT_COLUMNS], rows)


def benchmark_cores(programs: Programs, workloads: Workloads) -> None:
    def format_row(title: str, grid: Grid) -> list[str]:
        serial_seconds = programs.run_grid(grid).seconds
        costs = (programs.run_grid(grid, thread_count=2), programs.run_grid(grid, rank_count=2))
        speedups = (format_ratio(serial_seconds / cost.seconds) for cost in costs)
        return [title, format_seconds(serial_seconds), *speedups]

    tagging = workloads.make_tagging_grid(workloads.get_ewt_path("train"))
    grids = {
        "Morphology, over 100 labels": workloads.make_morphology_grid(),
        "Tagging, 204,577 tokens, C up to 1": tagging.make_variant("small-c", c=COSTS[:3]),
    }
    header = ["Sweep", "1 thread", "2 threads", "2 ranks"]
    print_table(header, map(format_row, grids, grids.values()))


def benchmark_text_growth(programs: Programs, workloads: Workloads) -> None:
    sweeps = [workloads.make_nouns_grid("train", copy_count) for copy_count in (1, 10)]
    grids = {"SVM": sweeps, "Decision lists": [replace(grid, model=LISTS) for grid in sweeps]}
    compare_sizes(programs, ["204,577 rows", "2,045,770 rows"], grids)
