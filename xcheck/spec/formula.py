"""The formula language. Formulas are read with `ast.parse` and never evaluated."""

import ast
import warnings
from dataclasses import dataclass
from typing import NamedTuple

from xcheck.errors import UsageError

MAX_FORMULA_LENGTH = 200

LOOKUP = "@"  # the axes of the data that the indices address
TUPLE = ":"  # the axis of the indices that holds a tuple's components


class Term(NamedTuple):
    name: str
    is_run: bool


@dataclass(frozen=True)
class Formula:
    """The subscripts of the three operands. `moved` is `out` for a gather and `updates` for a scatter."""

    text: str
    scatters: bool
    data: tuple[Term, ...]
    indices: tuple[Term, ...]  # without the tuple axis
    moved: tuple[Term, ...]

    @property
    def tupled(self) -> bool:
        return Term(LOOKUP, True) in self.data

    @property
    def leading(self) -> tuple[Term, ...]:
        """The terms of the data before the lookup: the axes that `axis` counts."""
        return self.data[: [term.name for term in self.data].index(LOOKUP)]

    @property
    def runs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(term.name for term in self.data + self.indices if term.is_run))


def parse_formula(text: str) -> Formula:
    left, right = _sides(text)
    scatters = _subscripted(left) == "data"
    if (_subscripted(left), _subscripted(right)) not in (("data", "updates"), ("out", "data")):
        raise UsageError("a formula reads 'out[...] = data[...]' or 'data[...] = updates[...]'")
    data_side, moved_side = (left, right) if scatters else (right, left)
    lookups = [item for item in _items(data_side) if _subscripted(_unstarred(item)) == "indices"]
    if len(lookups) != 1:
        raise UsageError("data[...] must hold exactly one indices[...]")
    (lookup,) = lookups
    tupled = isinstance(lookup, ast.Starred)
    index_items = _items(_unstarred(lookup))
    if tupled and not (index_items and ast.unparse(index_items.pop()) == TUPLE):
        raise UsageError("*indices[...] must end with ':', the axis that holds the tuples")
    formula = Formula(
        text,
        scatters,
        data=tuple(Term(LOOKUP, tupled) if item is lookup else _term(item) for item in _items(data_side)),
        indices=tuple(map(_term, index_items)),
        moved=tuple(map(_term, _items(moved_side))),
    )
    _check_names(formula)
    return formula


def _sides(text: str) -> tuple[ast.expr, ast.expr]:
    if len(text) > MAX_FORMULA_LENGTH:
        raise UsageError(f"the formula is longer than {MAX_FORMULA_LENGTH} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(" ".join(text.split())).body
    except (SyntaxError, ValueError) as error:
        raise UsageError(f"cannot read the formula {text!r}: {error.args[0]}") from None
    match statements:
        case [ast.Assign(targets=[left], value=right)]:
            return left, right
    raise UsageError(f"the formula {text!r} must be one assignment")


def _subscripted(node: ast.expr) -> str | None:
    return node.value.id if isinstance(node, ast.Subscript) and isinstance(node.value, ast.Name) else None


def _unstarred(node: ast.expr) -> ast.expr:
    return node.value if isinstance(node, ast.Starred) else node


def _items(node: ast.expr) -> list[ast.expr]:
    assert isinstance(node, ast.Subscript)
    return list(node.slice.elts) if isinstance(node.slice, ast.Tuple) else [node.slice]


def _term(node: ast.expr) -> Term:
    name = _unstarred(node)
    if not isinstance(name, ast.Name):
        raise UsageError(f"{ast.unparse(node)!r} in the formula is neither an axis (j) nor a run of axes (*a)")
    return Term(name.id, name is not node)


def _check_names(formula: Formula) -> None:
    moved = "updates" if formula.scatters else "out"
    for operand, terms in (("data", formula.data), ("indices", formula.indices), (moved, formula.moved)):
        names = [term.name for term in terms]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise UsageError(f"{repeated[0]!r} appears twice in {operand}[...]")
    given = {term for term in formula.data + formula.indices if term.name != LOOKUP}
    if unmatched := sorted(given ^ set(formula.moved)):
        name = "*" * unmatched[0].is_run + unmatched[0].name
        raise UsageError(f"{name!r} must appear on both sides of the formula, starred everywhere or nowhere")
    if len({term.name for term in given}) < len(given):
        raise UsageError("a name in the formula is both an axis and a run of axes")
