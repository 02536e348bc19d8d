"""LIBLINEAR 2.50, in-process through its shared library."""

import ctypes
from ctypes import byref, c_bool, c_double, c_int, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

from measure import read_clock

VERSION = 250
DUAL, PRIMAL, HINGE_DUAL = 1, 2, 3
#: The defaults of the `train` program.
TOLERANCES = {DUAL: 0.1, PRIMAL: 0.01, HINGE_DUAL: 0.1}
FEATURE_NODE = np.dtype([("index", np.intc), ("value", np.double)], align=True)


class Problem(ctypes.Structure):
    _fields_ = [("l", c_int), ("n", c_int), ("y", c_void_p), ("x", c_void_p), ("bias", c_double)]


class Parameter(ctypes.Structure):
    _fields_ = [
        ("solver_type", c_int),
        ("eps", c_double),
        ("C", c_double),
        ("nr_weight", c_int),
        ("weight_label", c_void_p),
        ("weight", c_void_p),
        ("p", c_double),
        ("nu", c_double),
        ("init_sol", c_void_p),
        ("regularize_bias", c_int),
        ("w_recalc", c_bool),
    ]


def convert_rows(matrix: Any) -> tuple[Any, Any]:
    """The nodes of a CSR matrix, with the bias of `-B 1`, and the address of each row in them."""
    row_count, column_count = matrix.shape
    # The second new column becomes the terminator.
    padded = scipy.sparse.hstack([matrix, np.ones((row_count, 2))], format="csr").sorted_indices()
    nodes = np.empty(padded.nnz, FEATURE_NODE)
    nodes["index"] = np.where(padded.indices > column_count, -1, padded.indices + 1)
    nodes["value"] = padded.data
    return nodes, nodes.ctypes.data + padded.indptr[:-1].astype(np.uintp) * nodes.itemsize


class Liblinear:
    def __init__(self, directory: Path) -> None:
        """`directory` is a source tree in which `make all lib` has run."""
        self.train_program = directory / "train"
        self.predict_program = directory / "predict"
        path = directory / "liblinear.so.6"
        if not all(map(Path.exists, (path, self.train_program, self.predict_program))):
            raise SystemExit(f"{directory} has no built LIBLINEAR; run `make all lib` in it")
        self.library = ctypes.CDLL(str(path))
        version = c_int.in_dll(self.library, "liblinear_version").value
        if version != VERSION:
            raise SystemExit(f"{path} has liblinear_version {version}; expected {VERSION}")
        self.library.train.restype = c_void_p
        self.library.predict.restype = c_double
        self.library.predict.argtypes = [c_void_p, c_void_p]
        # strlen discards the log, without the cost of a call into Python.
        self.library.set_print_string_function(ctypes.CDLL(None).strlen)

    def fit_and_predict(
        self, solver: int, c: float, rows: Any, labels: Any, test_rows: Any
    ) -> tuple[float, Any]:
        """Returns the seconds that the library's `train` takes, and the predicted labels."""
        nodes, addresses = convert_rows(rows)
        row_count, column_count = rows.shape
        problem = Problem(row_count, column_count + 1, labels.ctypes.data, addresses.ctypes.data, 1)
        parameter = Parameter(solver, TOLERANCES[solver], c, regularize_bias=1)
        start = read_clock()
        model = c_void_p(self.library.train(byref(problem), byref(parameter)))
        seconds = read_clock() - start
        nodes, addresses = convert_rows(test_rows)
        predictions = [self.library.predict(model, address) for address in addresses.tolist()]
        self.library.free_and_destroy_model(byref(model))
        return seconds, np.array(predictions)
