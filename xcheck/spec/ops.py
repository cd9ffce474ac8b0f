"""Ops and their attributes, loaded from spec files."""

import operator
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

import msgspec

from xcheck.errors import UsageError, unknown
from xcheck.spec.files import SPECS, blaming, read_toml
from xcheck.spec.formula import Formula, Term, parse_formula
from xcheck.spec.program import Attrs

FITS = ("exact", "corner", "broadcast")
# The first value of each is its default.
REFERENCE = "reference"  # in place of the name of an op, where a user's function says what is right
CHOICES: dict[str, tuple[Any, ...]] = {
    "mode": ("raise", "clip", "wrap", "fill"),
    "reduce": ("assign", "add", "mul", "max", "min", "mean"),
    "include_self": (True, False),
    "index_fit": FITS,
    "updates_fit": FITS,
    "index_axis": (-1, 0),
    "alpha": (1, -1, 3, 0.5),
    "access": ("read", "write", "fill", "iadd", "accumulate"),
    "order": ("numpy", "integers_first"),
    "padding": ("row", "zeros"),
    "sparse": (False, True),
    "boundaries": ("offsets", "starts", "lengths", "ids", "rows"),
    "empty_segments": ("identity", "zero"),
}
DEFAULTS: Attrs = {"axis": 0, "batch_dims": 0, "padding_idx": None}
DEFAULTS |= {name: values[0] for name, values in CHOICES.items()}
FORMULA_ATTRIBUTES = ("axis", "batch_dims", "mode", "reduce", "include_self", "index_fit", "updates_fit", "index_axis")
BATCH_RUN = "n"


class OpExample(msgspec.Struct, forbid_unknown_fields=True):
    data: Any
    indices: Any
    out: Any
    updates: Any = None
    attrs: Attrs = {}


class _OpFile(msgspec.Struct, forbid_unknown_fields=True):
    formula: str
    meaning: str = ""
    attributes: list[Literal["axis", "batch_dims", "index_fit", "index_axis"]] = []
    flat: bool = False
    examples: list[OpExample] = []


class BaseOp:
    """What the ops that a formula defines have in common with those that are derived from them."""

    name: str
    attributes: tuple[str, ...]

    def complete(self, attrs: Mapping[str, Any]) -> Attrs:
        """Check `attrs` and fill in the defaults."""
        checked = {name: self.checked(name, value) for name, value in attrs.items()}
        return {name: checked[name] if name in checked else self.default(name) for name in self.attributes}

    def default(self, name: str) -> Any:
        return DEFAULTS[name]

    def checked(self, name: str, value: Any) -> Any:
        if name not in self.attributes:
            raise unknown(f"attribute of {self.name}", name, self.attributes)
        if name in CHOICES:
            return _chosen(name, value)
        if isinstance(value, float) and value.is_integer():  # as some programs write JSON
            return int(value)
        if isinstance(value, bool) or not hasattr(value, "__index__"):
            raise UsageError(f"{name} of {self.name} must be an integer, not {value!r}")
        return operator.index(value)


def _chosen(name: str, value: Any) -> Any:
    for choice in CHOICES[name]:
        if isinstance(value, bool) == isinstance(choice, bool) and value == choice:
            return choice
    raise unknown(name, value, CHOICES[name])


@dataclass(frozen=True)
class Op(BaseOp):
    name: str
    formula: Formula = field(hash=False)
    attributes: tuple[str, ...]
    flat: bool  # whether axis=None is allowed
    meaning: str = field(compare=False)
    examples: list[OpExample] = field(compare=False)
    reference: str = field(compare=False)  # what `load_op` takes to give this op

    @property
    def scatters(self) -> bool:
        return self.formula.scatters

    def complete(self, attrs: Mapping[str, Any]) -> Attrs:
        """Few APIs scale their updates, so `alpha` is among the attributes only where it is not 1."""
        complete = super().complete(attrs)
        if attrs.get("alpha", 1) == 1:
            return complete
        if complete["reduce"] != "add":
            raise UsageError("alpha needs reduce='add'")
        return complete | {"alpha": self.checked("alpha", attrs["alpha"])}

    def checked(self, name: str, value: Any) -> Any:
        if name == "alpha" and self.scatters:
            return _chosen(name, value)
        if name == "axis" and value is None and self.flat:
            return None
        return super().checked(name, value)

    def run_equations(self) -> dict[str, tuple[Term, ...]]:
        """The quantities that fix the length of each run, each with the terms whose axes it counts."""
        formula = self.formula
        equations = {"rank": formula.data, "index_rank": formula.indices}
        if "axis" in self.attributes:
            equations["axis"] = formula.leading
        if "batch_dims" in self.attributes:
            equations["batch_dims"] = (Term(BATCH_RUN, True),)
        if formula.tupled:
            equations["depth"] = (formula.data[len(formula.leading)],)
        return equations

    def solving_order(self) -> list[tuple[str, str]]:
        """Pairs of (quantity, run): the quantity fixes that run once the earlier runs are known."""
        order: dict[str, str] = {}
        equations = self.run_equations()
        for _ in self.formula.runs:
            for quantity, terms in reversed(equations.items()):
                open_runs = [term.name for term in terms if term.is_run and term.name not in order]
                if len(open_runs) == 1:
                    order[open_runs[0]] = quantity
                    break
        return [(quantity, run) for run, quantity in order.items()]


def op_names() -> list[str]:
    """The built-in ops, gathers first."""
    ops = [load_op(path.stem) for path in sorted((SPECS / "ops").glob("*.toml"))]
    return [op.name for op in sorted(ops, key=lambda op: (op.scatters, op.formula.tupled, not op.flat))]


def is_spec_file(name: str) -> bool:
    return name.lower().endswith(".toml")


def load_op(name: str | os.PathLike[str], folder: Path = Path()) -> Op:
    """A built-in op by its name, or any op by the path of its spec file, relative to `folder`."""
    name = os.fspath(name) if isinstance(name, os.PathLike) else str(name)
    if is_spec_file(name):
        return _read_op(folder / name, str((folder / name).resolve()))
    return _built_in(name)


@cache
def _built_in(name: str) -> Op:
    paths = {path.stem: path for path in sorted((SPECS / "ops").glob("*.toml"))}
    if name not in paths:
        raise unknown("op", name, paths)
    return _read_op(paths[name], name)


def _read_op(path: Path, reference: str) -> Op:
    file = read_toml(path, _OpFile)
    with blaming(path):
        formula = parse_formula(file.formula)
        shared = ("mode", "reduce", "include_self", "updates_fit") if formula.scatters else ("mode",)
        attributes = (*dict.fromkeys(file.attributes), *shared)
        op = Op(path.stem, formula, attributes, file.flat, file.meaning, file.examples, reference)
        _check_attributes(op)
    return op


def _check_attributes(op: Op) -> None:
    formula = op.formula
    if "batch_dims" in op.attributes and not formula.data[0] == Term(BATCH_RUN, True) in formula.indices[:1]:
        raise UsageError(f"batch_dims needs data[...] and indices[...] to start with *{BATCH_RUN}")
    if "index_axis" in op.attributes and not formula.tupled:
        raise UsageError("index_axis needs tuples: *indices[..., :]")
    if "axis" in op.attributes and not any(term.is_run for term in formula.leading):
        raise UsageError("axis needs a run of axes before the indices in data[...]")
    if op.flat and "axis" not in op.attributes:
        raise UsageError("flat needs the attribute axis")
    if unsolved := set(formula.runs) - {run for _, run in op.solving_order()}:
        raise UsageError(f"the length of *{min(unsolved)} is ambiguous. List 'axis' or 'batch_dims' in attributes.")
