"""The benchmarks of the other commands, and of the readers."""

import shutil
from pathlib import Path

from measure import Argument, capture_output, format_seconds, measure_cost, print_table
from peers import Programs
from workloads import Settings, Workloads

EXAMPLE = Path(__file__).resolve().parents[2] / "grids/example.toml"


def time_commands(programs: Programs, grid: Path, data: Path, name: str) -> dict[str, float]:
    """`grid` has decision lists with an ablation, and `data` is its training file."""
    results, model, peer_output = (Path(f"{name}.{end}") for end in ("h5", "model", "tsv"))
    one, other = (
        f"alpha=0.5,ordering={ordering},features=all" for ordering in ("type", "likelihood")
    )

    def time_command(*arguments: Argument, stale_output: Path | None = None) -> float:
        return measure_cost(
            programs.foldgrid,
            *arguments,
            prepare=lambda: stale_output.unlink(missing_ok=True) if stale_output else None,
        ).seconds

    times = {
        "run": time_command("run", grid, "-o", results, stale_output=results),
        "run (nothing left to do)": time_command("run", grid, "-o", results),
        "check": time_command("check", grid),
        "status": time_command("status", results),
        "report": time_command("report", results),
        "report --format html": time_command("report", results, "--format", "html"),
        "compare": time_command("compare", results, one, other),
        "export metrics": time_command("export", results, "metrics"),
        "export predictions (one config)": time_command(
            "export", results, "predictions", "--select", one
        ),
        "features": time_command("features", grid),
        "explain": time_command("explain", grid, one),
        "train": time_command("train", grid, one, "-o", model, stale_output=model),
        "predict": time_command("predict", model, data),
    }
    exported = capture_output(programs.foldgrid, "export", results, "predictions", "--select", one)
    peer_output.write_text(exported.replace(f"decision-list,{one}", "theirs"), encoding="utf-8")
    copy = Path(f"{name}-copy.h5")
    times["import"] = measure_cost(
        programs.foldgrid, "import", copy, peer_output, prepare=lambda: shutil.copy(results, copy)
    ).seconds
    return times


def benchmark_commands(programs: Programs, workloads: Workloads) -> None:
    small = time_commands(
        programs,
        EXAMPLE,
        EXAMPLE.parent / "example/phrases.tsv",
        str(workloads.directory / "small"),
    )
    grid = workloads.make_lists_grid().write()
    large = time_commands(
        programs, grid, workloads.get_ewt_path("train"), str(workloads.directory / "large")
    )
    print_table(
        ["Command", "The example", "480 configs x 204,577 tokens"],
        ([f"`{name}`", format_seconds(small[name]), format_seconds(large[name])] for name in small),
    )


def benchmark_readers(programs: Programs, workloads: Workloads) -> None:
    tokens: Settings = {"instances": "tokens", "label": "pos"}
    form: Settings = {"form": "form"}
    libsvm = workloads.directory / "reader.svm"
    libsvm.write_text(programs.export_libsvm(workloads.make_lists_grid()))
    inputs: dict[str, tuple[Path, Settings, Settings]] = {
        "table": (workloads.write_measures_table(500_000), {"label": "label"}, {"x": "number(x0)"}),
        "libsvm": (libsvm, {}, {}),
        "columns": (
            workloads.write_columns_file(),
            tokens | {"columns": ["form", "lemma", "pos"]},
            form,
        ),
        "conllu": (workloads.get_ewt_path("train"), tokens, form),
        "knp": (workloads.data / "wac/knp/*", tokens, form),
        "cabocha": (workloads.data / "gsd/*.cabocha", tokens, form),
        "senseval": (workloads.data / "homographs/en-train.xml", {}, {"left": "form[-1]"}),
        "timeml": (workloads.data / "meantime/*.tml", {"subtask": "E2E"}, {"form": "e1.form"}),
    }

    def format_row(name: str, files: Path, task: Settings, features: Settings) -> list[str]:
        source = workloads.make_grid("reader", {"train": files, "format": name} | task, features)
        grid = source.make_variant(name, has_ablation=False).write()
        size = sum(path.stat().st_size for path in files.parent.glob(files.name)) / 1e6
        time = measure_cost("env", "OMP_NUM_THREADS=1", programs.foldgrid, "check", grid).seconds
        return [f"`{name}`", f"{size:.1f} MB", format_seconds(time)]

    rows = (format_row(name, *rest) for name, rest in inputs.items() if rest[0].parent.exists())
    print_table(["Format", "Size", "`check`"], rows)
