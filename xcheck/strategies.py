"""Hypothesis strategies, for tests that people write themselves."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
import numpy as np
from hypothesis import reject
from hypothesis import strategies as st
from numpy.typing import ArrayLike

from xcheck.backends.contract import Contract
from xcheck.backends.loading import load_dialect
from xcheck.derived import drawing
from xcheck.derived.any_case import answer, features_of, flow_of
from xcheck.derived.catalogue import find_op
from xcheck.derived.op import DerivedOp
from xcheck.errors import UsageError
from xcheck.generate.batches import draw_batch
from xcheck.generate.choices import ShrinkingRng
from xcheck.generate.plans import RATES, Plan, RecipeMaker
from xcheck.generate.recipe import Recipe
from xcheck.oracle.derivatives import compare_derivative
from xcheck.oracle.values import compare_result
from xcheck.spec.case import Batch, Case
from xcheck.spec.dtypes import VALUE_DTYPES, Array
from xcheck.spec.ops import Op
from xcheck.spec.program import Attrs
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import Features, Size, is_of_size
from xcheck.testing.narrowing import Narrowing
from xcheck.testing.outcome import Mismatch

_ATTEMPTS = 20
_MOST_AIMS = 6
_ALWAYS_DRAWN = ("key", "padding_idx")


@dataclass(frozen=True, repr=False)
class Example:
    """A valid case, as NumPy arrays."""

    attrs: Attrs
    operands: dict[str, Array]  # the cotangent too
    features: Features
    _case: Case = field(repr=False)

    def __repr__(self) -> str:
        parts = [f"{name}={value!r}" for name, value in {"attrs": self.attrs, **self.operands}.items()]
        return f"Example({', '.join(parts)})"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))

    @property
    def data(self) -> Array:
        return self.operands["data"]

    @property
    def indices(self) -> Array:
        return self.operands["indices"]

    @property
    def updates(self) -> Array | None:
        return self.operands.get("updates")

    @property
    def cotangent(self) -> Array | None:
        return self.operands.get("cotangent")

    @property
    def key(self) -> tuple[Any, ...]:
        """Of a subscript, to put between the brackets."""
        return tuple(self.operands[item] if isinstance(item, str) else item for item in self._case.program.key or ())

    @property
    def expected(self) -> Array:
        """One right result. There may be others, so test with `verify`."""
        return answer(self._case)["out"]

    def verify(self, out: ArrayLike, **gradients: ArrayLike) -> None:
        """Raise Mismatch unless `out` is a right result, and `data=` and `updates=` are right gradients for it."""
        __tracebackhide__ = True
        right = answer(self._case)
        if unknown := gradients.keys() - set(self._case.wrt):
            raise UsageError(f"this example has no gradient for {min(unknown)}: that needs gradients=True and floats")
        stacks = {name: np.asarray(value)[None] for name, value in {"out": out, **gradients}.items()}
        for name, stack in stacks.items():
            if (stack.dtype, stack.shape[1:]) != (right[name].dtype, right[name].shape):
                expected = f"{right[name].dtype} of shape {right[name].shape}"
                raise Mismatch(f"{name}: expected {expected}, got {stack.dtype} of shape {stack.shape[1:]}")
        flow, result = flow_of(self._case), stacks.pop("out")
        wrong = {"the result": one} if (one := compare_result(flow, result)) else {}
        if stacks and not wrong:
            wrong = {f"d/{name}": one for name, one in compare_derivative(flow, result, stacks).items()}
        for name, comparison in wrong.items():
            raise Mismatch(f"{name} is wrong\nexpected {comparison.expected[0]!r}\ngot      {comparison.actual[0]!r}")


def cases(
    op: str | os.PathLike[str],
    *,
    where: Mapping[str, Any] | None = None,
    without: Iterable[str] = (),
    gradients: bool = False,
    size: Size = "small",
) -> st.SearchStrategy[Example]:
    """Valid cases of `op`. The axis varies, as does each attribute in `where`; the rest keep their defaults."""
    spec = find_op(op)
    contract = _contract(spec, where or {}, [without] if isinstance(without, str) else list(without), gradients)

    def batch_for(recipe: Recipe, rng: Rng) -> Batch | None:
        if gradients:
            recipe = replace(recipe, on=frozenset(one for one in recipe.on if "only_" not in one) | {"backward"})
        if isinstance(spec, Op):
            return draw_batch(contract.space, recipe, 1, rng)
        return drawing.draw_batch(spec, contract.domain, recipe, 1, rng)

    def example(plan: Plan, rng: Rng) -> Example | None:
        maker = RecipeMaker(contract.domain, size, rng)
        for _ in range(_ATTEMPTS):
            if (recipe := maker.recipe(plan)) is None or (batch := batch_for(recipe, rng)) is None:
                continue
            features = features_of(case := batch.case(0))
            if is_of_size(features, size) and contract.rule_on(features).status == "defined":
                return Example(
                    dict(case.attrs), {name: one.copy() for name, one in case.operands.items()}, features, case
                )
        return None

    if not any(example(Plan((), 3, deep), Rng(seed)) for deep in (False, True) for seed in range(_ATTEMPTS)):
        raise UsageError(f"where= and without= leave no case of {spec.name}")
    rates = RATES if isinstance(spec, Op) else drawing.rates_of(spec)
    aims = [(name, 1.0) for name in rates if name not in contract.domain.never]
    # A short list, and not a switch for each feature: the fewer choices there are, the sooner they are shrunk.
    plans = st.builds(
        Plan, st.lists(st.sampled_from(aims), max_size=_MOST_AIMS).map(tuple), st.integers(2, 5), st.booleans()
    )

    @st.composite
    def cases(draw: st.DrawFn) -> Example:
        return example(draw(plans), ShrinkingRng(draw)) or reject()

    return cases()


def _contract(op: Op | DerivedOp, where: Mapping[str, Any], without: list[str], gradients: bool) -> Contract:
    for name in _ALWAYS_DRAWN:
        if name in where and name in op.attributes:
            raise UsageError(f"{name} is always drawn, so where= cannot set it. Narrow it with without=.")
    base = load_dialect("numpy")
    held = list(VALUE_DTYPES) if "dtype" in where else base.file.dtypes
    base = replace(base, file=msgspec.structs.replace(base.file, views=[], dtypes=held))
    varied = [name for name in op.attributes if name == "axis" or name in where]
    dialect = Narrowing(op, varied, where, [*without, "second_backward"]).dialect(base, "cases")
    return Contract(dialect, dialect.apis["cases"], "0", ["vjp"] * gradients, "cpu", "eager")
