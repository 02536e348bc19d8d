"""The kinds of table that several sections print."""

import re
import statistics
from collections.abc import Iterator
from dataclasses import replace

from measure import capture_output, format_ratio, format_seconds, measure_cost, print_table
from peers import Programs
from workloads import Grid

ONE_FIT_COLUMNS = ["C", "Input", "foldgrid", "Solver", "LIBLINEAR", "Ratio", "Accuracy"]


def format_times(our_seconds: float, peer_seconds: float) -> list[str]:
    """The cells of the peer's time and of the ratio."""
    return [format_seconds(peer_seconds), format_ratio(peer_seconds / our_seconds)]


def format_accuracies(our_accuracy: float, peer_accuracy: float) -> str:
    return f"{our_accuracy:.2%}, {peer_accuracy:.2%}"


def compare_sweeps(programs: Programs, grids: dict[str, Grid], min_peer_seconds: float = 0) -> None:
    """The geometric mean is over the sweeps on which LIBLINEAR takes over `min_peer_seconds`."""
    ratios: dict[str, list[float]] = {}

    def generate_rows() -> Iterator[list[str]]:
        for title, grid in grids.items():
            our_seconds = programs.run_grid(grid).seconds
            peers = list(programs.compare_with_peers(grid))
            row = [title, format_seconds(our_seconds), peers[0].name]
            for peer in peers:
                row += format_times(our_seconds, peer.seconds)
                row.append(format_accuracies(peer.our_accuracy, peer.accuracy))
            if peers[0].seconds > min_peer_seconds:
                ratios[title] = [peer.seconds / our_seconds for peer in peers]
            yield row

    peer_columns = (
        c for peer in ("LIBLINEAR", "scikit-learn") for c in (peer, "Ratio", "Accuracy")
    )
    print_table(["Sweep", "foldgrid", "Solver", *peer_columns], generate_rows())
    if not ratios:
        print(f"\nLIBLINEAR takes at most {min_peer_seconds} s on each.")
        return
    means = [format_ratio(statistics.geometric_mean(column)) for column in zip(*ratios.values())]
    print(f"\nGeometric mean: {means[0]}, and {means[1]} against scikit-learn", end="")
    print(f" ({'; '.join(ratios)})." if len(ratios) < len(grids) else ".")


def compare_one_fit(programs: Programs, grid: Grid, solvers: list[int]) -> Iterator[list[str]]:
    """Times a grid of one config on its test set or first fold, against `train` plus `predict`.

    Yields a row for foldgrid on the peer's LIBSVM files, after one on the grid's own files if it
    has a test set.
    """
    files = {role: grid.path.with_suffix(f".{role}.svm") for role in ("train", "test")}
    for role, path in files.items():
        path.write_text(programs.export_libsvm(grid, "--fold", 0, "--role", role))
    model = grid.path.with_suffix(".model")
    train = (programs.liblinear.train_program, "-q", "-B", 1, "-c", grid.model["c"], "-s")
    predict = (programs.liblinear.predict_program, files["test"], model, "/dev/null")

    def time_solver(solver: int) -> tuple[float, float, int]:
        seconds = measure_cost(*train, solver, files["train"], model).seconds
        [(correct_count, test_count)] = re.findall(r"\((\d+)/(\d+)\)", capture_output(*predict))
        return (
            seconds + measure_cost(*predict).seconds,
            int(correct_count) / int(test_count),
            solver,
        )

    peer_seconds, peer_accuracy, solver = min(map(time_solver, solvers))
    inputs = {"Table": grid} if "test" in grid.task else {}
    inputs["LIBSVM"] = replace(grid.make_variant("libsvm", False), task=files, features={})
    for name, our_grid in inputs.items():
        our_seconds = programs.run_grid(our_grid).seconds
        yield [
            str(grid.model["c"]),
            name,
            format_seconds(our_seconds),
            f"`-s {solver}`",
            *format_times(our_seconds, peer_seconds),
            format_accuracies(programs.get_best_accuracy(our_grid), peer_accuracy),
        ]


def compare_sizes(programs: Programs, header: list[str], grids: dict[str, list[Grid]]) -> None:
    """Each value of `grids` is a small and a large grid, whose sizes `header` names."""

    def format_row(title: str) -> list[str]:
        small, large = map(programs.run_grid, grids[title])
        return [
            title,
            *(f"{format_seconds(c.seconds)}, {c.megabytes:,.0f} MB" for c in (small, large)),
            format_ratio(large.seconds / small.seconds),
            format_ratio(large.megabytes / small.megabytes),
        ]

    print_table(["Sweep", *header, "Time", "Memory"], map(format_row, grids))
