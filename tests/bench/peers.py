"""foldgrid and its peers on one grid."""

import io
import random
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_svmlight_files
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from liblinear import DUAL, HINGE_DUAL, PRIMAL, Liblinear
from measure import Argument, Cost, capture_output, capture_tsv, measure_cost, read_clock
from workloads import Grid

#: A solver is dropped if repeating its last cell would exceed this multiple of another's time.
SLOWER_FACTOR = 1.5


@dataclass(frozen=True)
class Split:
    """The matrices of one feature set on one fold."""

    features: str
    fold: int
    #: For each value of `split_by`: the training rows and labels, and the test rows and labels.
    parts: list[tuple[Any, Any, Any, Any]]


@dataclass
class Peer:
    """A peer's totals over a sample of cells."""

    name: str
    #: (c, rows, labels, test rows) -> (training seconds, predictions)
    fit_and_predict: Callable[[float, Any, Any, Any], tuple[float, Any]]
    seconds: float = 0
    last_cell_seconds: float = 0
    correct_count: int = 0
    #: (features, fold, c)
    cells: list[tuple[str, int, float]] = field(default_factory=list)

    def run_cell(self, split: Split, c: float) -> None:
        self.last_cell_seconds = 0
        for rows, labels, test_rows, test_labels in split.parts:
            seconds, predictions = self.fit_and_predict(c, rows, labels, test_rows)
            self.last_cell_seconds += seconds
            self.correct_count += int(np.sum(predictions == test_labels))
        self.seconds += self.last_cell_seconds
        self.cells.append((split.features, split.fold, c))


@dataclass(frozen=True)
class Comparison:
    """A peer's time for all cells of a grid, and both sides' accuracy on the cells that it ran."""

    name: str
    seconds: float
    accuracy: float
    our_accuracy: float


def fit_scikit_learn(
    loss: str, c: float, rows: Any, labels: Any, test_rows: Any
) -> tuple[float, Any]:
    if len(set(labels)) == 1:
        return 0, labels[0]
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        start = read_clock()
        model = LinearSVC(C=c, loss=loss, random_state=0).fit(rows, labels)
        seconds = read_clock() - start
    return seconds, model.predict(test_rows)


def run_faster_peers(peers: list[Peer], split: Split, costs: list[float]) -> list[Peer]:
    """Runs a cell for each of `costs`, and returns the peers that are not clearly the slower."""
    cell_count = len(peers[0].cells) + len(costs)
    for peer in peers:
        peer.last_cell_seconds = 0
    while True:
        finished = [peer for peer in peers if len(peer.cells) == cell_count]
        limit = SLOWER_FACTOR * min((peer.seconds for peer in finished), default=np.inf)
        pending = [
            peer
            for peer in peers
            if len(peer.cells) < cell_count and peer.seconds + peer.last_cell_seconds < limit
        ]
        if not pending:
            return [peer for peer in finished if peer.seconds <= limit]
        peer = min(pending, key=lambda peer: peer.seconds + peer.last_cell_seconds)
        peer.run_cell(split, costs[len(peer.cells) % len(costs)])


@dataclass(frozen=True)
class Programs:
    foldgrid: Path
    #: An earlier foldgrid to compare with.
    baseline: Path | None
    liblinear: Liblinear
    sample_seconds: float

    def run_grid(self, grid: Grid, thread_count: int = 1, rank_count: int = 1) -> Cost:
        """Fails unless every cell converges. The results stay next to the grid."""
        launcher = ["mpirun", "--bind-to", "none", "-np", str(rank_count)] if rank_count > 1 else []
        results = grid.path.with_suffix(".h5")
        options: list[Argument] = [grid.write(), "-o", results, "--threads", thread_count]
        remove_results = partial(results.unlink, missing_ok=True)
        return measure_cost(*launcher, self.foldgrid, "run", *options, prepare=remove_results)

    def read_metrics(self, grid: Grid, *options: str) -> list[dict[str, str]]:
        """The rows of `export metrics` for the grid's own learner. Call it after `run_grid`."""
        results = grid.path.with_suffix(".h5")
        rows = capture_tsv(self.foldgrid, "export", results, "metrics", *options)
        return [row for row in rows if row["learner"] == grid.model["learner"]]

    def get_best_accuracy(self, grid: Grid) -> float:
        return max(float(row["accuracy"]) for row in self.read_metrics(grid))

    def export_libsvm(self, grid: Grid, *options: Argument) -> str:
        return capture_output(self.foldgrid, "features", grid.write(), "--format=libsvm", *options)

    def export_split(self, grid: Grid, features: str, fold: int) -> Split:
        """The rows that foldgrid uses, with only the columns that occur in a training part."""
        types = {name: value for name, value in grid.features.items() if f"-{name}" != features}
        grid = replace(grid.make_variant("split", has_ablation=False), features=types)
        roles = [("--fold", str(fold), "--role", role) for role in ("train", "test")]
        files = [io.BytesIO(self.export_libsvm(grid, *role).encode()) for role in roles]
        rows, labels, test_rows, test_labels = load_svmlight_files(files)
        rows.eliminate_zeros()
        part_names = [np.zeros(len(labels)), np.zeros(len(test_labels))]
        if grid.task.get("format") == "senseval":
            tables = (capture_tsv(self.foldgrid, "features", grid.path, *role) for role in roles)
            part_names = [np.array([row["split_by"] for row in table]) for table in tables]
        parts = []
        for name in np.intersect1d(part_names[0], part_names[1]):
            is_training, is_test = (names == name for names in part_names)
            columns = np.unique(rows[is_training].indices)
            training_part = rows[is_training][:, columns], labels[is_training]
            parts.append((*training_part, test_rows[is_test][:, columns], test_labels[is_test]))
        return Split(features, fold, parts)

    def compare_with_peers(self, grid: Grid) -> Iterator[Comparison]:
        """Yields LIBLINEAR's faster solver, then scikit-learn. Call it after `run_grid`.

        Each peer runs every C on random splits, at least one, for `sample_seconds`.
        """
        metrics = {
            (row["features"], int(row["fold"]), float(row["c"])): row
            for row in self.read_metrics(grid, "--by-fold")
        }
        split_names = sorted({(features, fold) for features, fold, _ in metrics})
        random.Random(1).shuffle(split_names)
        export_split = cache(partial(self.export_split, grid))

        is_hinge = grid.model.get("loss") == "hinge"
        solvers = [
            Peer(f"`-s {solver}`", partial(self.liblinear.fit_and_predict, solver))
            for solver in ([HINGE_DUAL] if is_hinge else [PRIMAL, DUAL])
        ]
        loss = "hinge" if is_hinge else "squared_hinge"
        for peers in (solvers, [Peer("`LinearSVC`", partial(fit_scikit_learn, loss))]):
            deadline = read_clock() + self.sample_seconds
            for split_name in split_names:
                peers = run_faster_peers(peers, export_split(*split_name), grid.model["c"])
                if read_clock() > deadline:
                    break
            peer = min(peers, key=lambda peer: peer.seconds)
            test_count = sum(int(metrics[cell]["n"]) for cell in peer.cells)
            yield Comparison(
                peer.name,
                peer.seconds * len(metrics) / len(peer.cells),
                peer.correct_count / test_count,
                sum(float(metrics[cell]["correct"]) for cell in peer.cells) / test_count,
            )
