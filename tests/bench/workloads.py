"""The benchmarks' grids, and the data that they derive from the corpora or from seeded noise."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

Settings = dict[str, Any]

TAGGING: Settings = {
    "form": "form",
    "word": "lower(form)",
    "left": "lower(form[-1])",
    "right": "lower(form[+1])",
    "left2": "lower(form[-2])",
    "right2": "lower(form[+2])",
    "left_pair": "lower(form[-1]) & lower(form)",
    "right_pair": "lower(form) & lower(form[+1])",
    "around": "lower(form[-1]) & lower(form[+1])",
    "suffix1": "suffix(lower(form), 1)",
    "suffix2": "suffix(lower(form), 2)",
    "suffix3": "suffix(lower(form), 3)",
    "prefix1": "prefix(form, 1)",
    "prefix2": "prefix(lower(form), 2)",
    "window": "lower(form[-4..4])",
}
CONTEXT = ("left", "right", "left2", "right2", "left_pair", "right_pair", "around", "window")
CONJUNCTIONS = (
    "word & tag",
    "word & left_word",
    "word & right_word",
    "word & left_tag",
    "word & right_tag",
    "tag & left_word",
    "tag & right_word",
    "left_word & right_word",
    "left_tag & tag & right_tag",
    "left_word & tag & right_tag",
    "left_tag & word & right_tag",
    "left_tag & tag & right_word",
    "left_word & word & right_tag",
    "left_tag & word & right_word",
    "left_word & word & right_word",
)
MEASURES = [f"x{i}" for i in range(15)]
CATEGORICAL_TABLES = ("dna", "caravan", "votes")
MAX_TABLE_TYPES = 15
COSTS = [0.01, 0.1, 1, 10]
SWEEP: Settings = {"learner": "svm", "c": COSTS}
LISTS: Settings = {
    "learner": "decision-list",
    "ordering": ["likelihood", "probability", "type"],
    "alpha": [0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 1, 2, 5],
}


@dataclass(frozen=True)
class Grid:
    """A grid of one task. `fold_count` is ignored if the task has a test set."""

    path: Path
    task: Settings
    features: Settings
    model: Settings
    fold_count: int = 5
    has_ablation: bool = True

    def write(self) -> Path:
        sections = {
            "[[task]]": {"name": "task"} | self.task,
            "[features]": self.features,
            "[[model]]": self.model,
        }
        if "test" not in self.task:
            sections["[folds]"] = {"k": self.fold_count}
        if self.has_ablation:
            sections["[ablation]"] = {"mode": ["drop-one"]}
        with self.path.open("w", encoding="utf-8") as out:
            for header, settings in sections.items():
                print(header, file=out)
                for key, value in settings.items():
                    print(key, "=", json.dumps(value, default=str), file=out)
        return self.path

    def make_variant(self, suffix: str, has_ablation: bool = True, **parameters: object) -> "Grid":
        """A copy in another file, with `parameters` added to the model."""
        path = self.path.with_stem(f"{self.path.stem}-{suffix}")
        return replace(self, path=path, model=self.model | parameters, has_ablation=has_ablation)


@dataclass(frozen=True)
class Sentence:
    name: str
    text: str
    tokens: list[list[str]]


def read_sentences(conllu: Path) -> Iterator[Sentence]:
    for block in conllu.read_text(encoding="utf-8").strip().split("\n\n"):
        lines = block.split("\n")
        notes = dict(line[2:].partition(" = ")[::2] for line in lines if line.startswith("#"))
        rows = [line.split("\t") for line in lines]
        yield Sentence(notes["sent_id"], notes["text"], [row for row in rows if row[0].isdigit()])


def generate_measure_rows(row_count: int, seed: int) -> Iterator[list[str]]:
    """Correlated, skewed measurements, and a label that follows them but for noise."""
    slopes = np.random.default_rng(0).normal(size=len(MEASURES))
    normals = np.random.default_rng(seed).normal(size=(row_count, len(MEASURES) + 2))
    causes = 0.6 * normals[:, :1] + 0.8 * normals[:, 2:]
    scores = causes @ slopes + causes[:, 0] * causes[:, 1] + 2 * normals[:, 1]
    causes[:, ::3] = np.exp(causes[:, ::3] / 2)
    for row, score in zip(causes, scores):
        yield [*(f"{value:.4f}" for value in row.tolist()), "yes" if score > 2 else "no"]


def generate_head_side_rows(conllu: Path) -> Iterator[list[str]]:
    """The word and tag of a token and of its neighbours, and the side on which its head lies."""
    for sentence in read_sentences(conllu):
        cells = [("<s>", "<s>"), *((t[1].lower(), t[4]) for t in sentence.tokens), ("</s>", "</s>")]
        for i, token in enumerate(sentence.tokens):
            side = "left" if int(token[6]) <= i else "right"
            yield [*cells[i], *cells[i + 1], *cells[i + 2], side]


class Workloads:
    """Makes each grid, and writes the data that it needs into `directory` on demand."""

    def __init__(self, data: Path, directory: Path) -> None:
        self.data = data
        self.directory = directory

    def get_ewt_path(self, part: str) -> Path:
        return self.data / "ewt" / f"en_ewt-ud-{part}.conllu"

    def make_grid(self, name: str, task: Settings, features: Settings) -> Grid:
        return Grid(self.directory / f"{name}.toml", task, features, SWEEP)

    def write_lines(self, name: str, lines: Iterable[str]) -> Path:
        path = self.directory / name
        if not path.exists():
            partial_path = path.with_suffix(".partial")
            with partial_path.open("w", encoding="utf-8") as out:
                out.writelines(line + "\n" for line in lines)
            partial_path.rename(path)
        return path

    def write_table(self, name: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> Path:
        """Each row has a cell for each of `columns`, and then its label."""
        lines = ("\t".join(row).replace('"', "'") for row in chain([[*columns, "label"]], rows))
        return self.write_lines(f"{name}.tsv", lines)

    def make_table_grid(self, name: str) -> Grid:
        """The columns of a real table, assigned round-robin to at most MAX_TABLE_TYPES types."""
        path = self.data / "tables" / f"{name}.csv"
        if not path.exists():
            raise SystemExit(f"{path} is missing; tests/bench/export_tables.R writes it")
        with path.open(encoding="utf-8") as table:
            columns = [column for column in next(csv.reader(table)) if column != "label"]
        templates = columns if name in CATEGORICAL_TABLES else [f"number({c})" for c in columns]
        type_count = min(MAX_TABLE_TYPES, len(templates))
        features = {f"t{i}": templates[i::type_count] for i in range(type_count)}
        return self.make_grid(name, {"train": path, "label": "label"}, features)

    def make_tagging_grid(self, conllu: Path, features: Settings = TAGGING) -> Grid:
        task = {"train": conllu, "instances": "tokens", "label": "pos"}
        return self.make_grid(conllu.stem.replace("en_ewt-ud", "tagging"), task, features)

    def make_lists_grid(self) -> Grid:
        grid = self.make_tagging_grid(self.get_ewt_path("train"))
        return replace(grid, path=self.directory / "lists.toml", model=LISTS, fold_count=10)

    def make_conjunctions_grid(self) -> Grid:
        columns = ["left_word", "left_tag", "word", "tag", "right_word", "right_tag"]
        rows = generate_head_side_rows(self.get_ewt_path("train"))
        task = {"train": self.write_table("head-side", columns, rows), "label": "label"}
        features = {f"t{i}": template for i, template in enumerate(CONJUNCTIONS)}
        return self.make_grid("conjunctions", task, features)

    def make_homographs_grid(self) -> Grid:
        task = {"train": self.data / "homographs/en-train.xml", "format": "senseval"}
        return self.make_grid("homographs", task, {name: TAGGING[name] for name in CONTEXT})

    def make_genre_grid(self) -> Grid:
        rows = ([s.text, s.name.split("-")[0]] for s in read_sentences(self.get_ewt_path("train")))
        task = {"train": self.write_table("genres", ["text"], rows), "label": "label"}
        features = {
            "words": "words(text)",
            "lowered": "words(lower(text))",
            "stems": "prefix(words(lower(text)), 4)",
            "endings": "suffix(words(lower(text)), 3)",
            "opening": "prefix(text, 3)",
        }
        return self.make_grid("genres", task, features)

    def make_passages_grid(self, label_count: int) -> Grid:
        """Labels each EWT sentence with the index of its passage, of `label_count` equal ones."""
        paths = map(self.get_ewt_path, ("train", "dev", "test"))
        texts = [sentence.text for path in paths for sentence in read_sentences(path)]
        rows = ([text, f"p{i * label_count // len(texts)}"] for i, text in enumerate(texts))
        name = f"passages-{label_count}"
        task = {"train": self.write_table(name, ["text"], rows), "label": "label"}
        features = {"words": "words(text)", "stems": "prefix(words(lower(text)), 4)"}
        grid = self.make_grid(name, task, features)
        return replace(grid, model=SWEEP | {"c": 1}, fold_count=2, has_ablation=False)

    def write_relabelled_corpus(
        self, name: str, part: str, get_label: Callable[[list[str]], str], copy_count: int = 1
    ) -> Path:
        """A part of EWT with another `pos`. A token's `lemma` is the number of its copy."""
        blocks = (
            "".join("\t".join([*t[:2], str(copy), get_label(t), *t[4:]]) + "\n" for t in s.tokens)
            for copy in range(copy_count)
            for s in read_sentences(self.get_ewt_path(part))
        )
        return self.write_lines(f"{name}.conllu", blocks)

    def make_morphology_grid(self) -> Grid:
        corpus = self.write_relabelled_corpus(
            "morphology", "dev", lambda token: f"{token[3]}/{token[5]}".replace("|", "/")
        )
        return self.make_tagging_grid(corpus)

    def make_nouns_grid(self, part: str, copy_count: int = 1) -> Grid:
        """The copies share no evidence, so that any number of them take the same passes."""
        corpus = self.write_relabelled_corpus(
            f"nouns-{part}-{copy_count}",
            part,
            lambda token: "noun" if token[3] == "NOUN" else "other",
            copy_count,
        )
        features = {name: f"{template} & lemma" for name, template in TAGGING.items()}
        return self.make_tagging_grid(corpus, features)

    def write_columns_file(self) -> Path:
        blocks = (
            "".join("\t".join(token[1:4]) + "\n" for token in sentence.tokens)
            for sentence in read_sentences(self.get_ewt_path("train"))
        )
        return self.write_lines("train.columns", blocks)

    def write_measures_table(self, row_count: int) -> Path:
        rows = generate_measure_rows(row_count, seed=row_count)
        return self.write_table(f"measures-{row_count}", MEASURES, rows)

    def make_measures_grid(self, row_count: int, test_row_count: int = 0) -> Grid:
        task = {"train": self.write_measures_table(row_count), "label": "label"}
        if test_row_count > 0:
            task["test"] = self.write_measures_table(test_row_count)
        return self.make_grid(f"measures-{row_count}", task, {x: f"number({x})" for x in MEASURES})
