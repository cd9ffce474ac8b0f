"""Holding a kernel's outputs against those of its reference."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import cast

import numpy as np

from xcheck.kernels.contents import MOST_DRAWN
from xcheck.kernels.signature import DIFFERENTIATED, Signature, sizes_of
from xcheck.kernels.tolerance import Character, Setting, is_plainly_right, slack_for
from xcheck.oracle.comparison import Comparison, equal
from xcheck.results.schema import Kind, Phase
from xcheck.spec.case import Case
from xcheck.spec.casefile import in_plain_numpy
from xcheck.spec.dtypes import DTYPE_OF, DTYPES, Array, DType
from xcheck.spec.rng import Rng
from xcheck.subject.failure import Failure
from xcheck.subject.reference.calls import Reference, ReferenceFailed, Rejected, floats_of

_NUDGES = 2  # each in both directions, so that every tie is broken both ways
_SLIGHT, _JUMP = 2.0**-18, 2.0**-8  # a change of the inputs that survives float32, and one of a result that is no slope
_FLOAT64 = DTYPES["float64"]

# Fixed cases like this one in their derivative. They hold integers, or else values that fill a float32.
Probes = Callable[[Case, bool], Iterable[Case]]


class _Runs:
    """The reference on one case and on its variations, each run when it is first needed."""

    def __init__(self, reference: Reference, case: Case) -> None:
        self.reference, self.case = reference, case
        self._nudged: dict[float, list[dict[str, Array]]] = {}

    @cached_property
    def floats(self) -> dict[str, Array]:
        roles = self.case.program.roles
        return floats_of({name: one for name, one in self.case.operands.items() if roles.get(name) != "mask"})

    @cached_property
    def wide(self) -> dict[str, Array]:
        return self.reference.wide(self.case)

    @cached_property
    def narrow(self) -> dict[str, Array]:
        return self._variation({}, widened=False)

    @cached_property
    def absolute(self) -> dict[str, Array]:
        return self._variation({name: np.abs(array) for name, array in self.floats.items()})

    def nudged(self, share: float) -> list[dict[str, Array]]:
        if share not in self._nudged:
            rng, self._nudged[share] = Rng("nudges"), []
            for _ in range(_NUDGES if self.floats else 0):
                steps = {
                    name: share
                    * np.maximum(np.abs(array), array == 0)
                    * np.resize(rng.arrays.uniform(-1, 1, min(array.size, MOST_DRAWN)), array.shape)
                    for name, array in self.floats.items()
                }
                for sign in (1, -1):
                    changes = {name: np.asarray(array + sign * steps[name]) for name, array in self.floats.items()}
                    self._nudged[share].append(self._variation(changes))
        return self._nudged[share]

    def _variation(self, changes: dict[str, Array], widened: bool = True) -> dict[str, Array]:
        """Empty if the reference cannot take it. It may lack a dtype on the CPU, for one."""
        with suppress(Rejected, ReferenceFailed):
            outputs = self.reference.run(self.case.with_operands(changes), widened)
            return {name: array for name, array in outputs.items() if array.shape == self.wide[name].shape}
        return {}


@dataclass(frozen=True)
class _Output:
    """One output of those runs, in float64."""

    runs: _Runs
    name: str

    def wide(self) -> Array:
        return _widened(self.runs.wide[self.name])

    def narrow(self) -> Array | None:
        return _widened(self.runs.narrow[self.name]) if self.name in self.runs.narrow else None

    def magnitudes(self) -> Array:
        return np.abs(_widened(self.runs.absolute.get(self.name, self.runs.wide[self.name])))

    def sensitivity(self, roundoff: float) -> Array:
        wide = self.wide()
        moved = np.zeros_like(wide)
        for outputs in self.runs.nudged(roundoff):
            moved = np.fmax(moved, np.abs(_widened(outputs.get(self.name, wide)) - wide))
        return moved


class OutputJudge:
    def __init__(self, reference: Reference, signature: Signature, probes: Probes) -> None:
        self.reference, self.signature, self.probes = reference, signature, probes
        self._characters: dict[tuple[object, str], Character] = {}

    def failures(self, case: Case, outputs: dict[str, Array]) -> Iterator[Failure]:
        """Of one case, as stacks of one."""
        runs = _Runs(self.reference, case)
        for key, actual in outputs.items():
            phase, _, name = key.partition("/")
            with np.errstate(all="ignore"):
                wrong = self._difference(_Output(runs, key.removeprefix("second_")), actual)
            if wrong is not None:
                kind, message, expected, comparison = wrong
                kind = kind if phase == "forward" else "gradient"
                yield Failure(
                    cast(Phase, phase), "wrong", kind, message, name, expected[None], actual[None], comparison
                )

    def _difference(self, output: _Output, actual: Array) -> tuple[Kind, str, Array, Comparison | None] | None:
        right, dtype = output.runs.wide[output.name], DTYPE_OF.get(actual.dtype)
        if dtype is None or not self._is_right_dtype(output, dtype):
            expected = self.rounded(output.runs.case, output.runs.narrow.get(output.name, right))
            return "dtype", f"expected dtype {expected.dtype}, got {actual.dtype}", expected, None
        expected = right.astype(dtype.numpy, copy=False)
        if actual.shape != right.shape:
            return "shape", f"expected shape {right.shape}, got {actual.shape}", expected, None
        if _have_equal_bits(expected, actual) and (dtype.inexact or np.array_equal(right, actual)):
            return None
        got, wide = _widened(actual), output.wide()
        setting, character = self._setting(output), self._character(output)
        if is_plainly_right(got, wide, dtype, setting, character):
            return None
        wrong = ~equal(in_plain_numpy(actual), in_plain_numpy(expected) if dtype.inexact else right)
        error = np.abs(got - wide)
        for thorough in (False, True):
            slack = slack_for(output, dtype, setting, character, thorough)
            if not (wrong := wrong & ~(np.isinf(slack) | ((slack > 0) & (error <= slack)))).any():
                return None
        about_rounded = np.where(slack > 0, slack + np.nan_to_num(np.abs(_widened(expected) - wide), posinf=0), 0)
        return "value", "", expected, Comparison(expected[None], actual[None], wrong[None], about_rounded[None])

    def rounded(self, case: Case, array: Array) -> Array:
        """A result of the reference, in the case's dtype if it is in float64."""
        dtype = DTYPES[self.signature.dtypes_of(case)[0]]
        with np.errstate(all="ignore"):
            return array.astype(dtype.numpy) if array.dtype == np.float64 and dtype.inexact else array

    def _is_right_dtype(self, output: _Output, dtype: DType) -> bool:
        """A reference may compute in another precision and not cast back, so an operand's dtype will do too."""
        case, (_, _, name) = output.runs.case, output.name.partition("/")
        if name in case.operands:
            return dtype.numpy == case.operands[name].dtype
        right = DTYPE_OF[output.runs.wide[output.name].dtype]
        if dtype.inexact and right.inexact and dtype.name == self.signature.dtypes_of(case)[0]:
            return True
        if (narrow := output.runs.narrow.get(output.name)) is not None:
            return dtype.numpy == narrow.dtype
        return dtype == right or (
            dtype.kind == right.kind and dtype.numpy in {one.dtype for one in case.operands.values()}
        )

    def _setting(self, output: _Output) -> Setting:
        case, floats = output.runs.case, output.runs.floats
        return Setting(
            dtypes=[DTYPE_OF[case.operands[name].dtype] for name in floats],
            has_integers=all((array == np.rint(array)).all() for array in floats.values()),
            largest=max((np.abs(array).max(initial=0) for array in floats.values()), default=0),
            longest=max(1, *sizes_of(case).values(), *(length for one in case.shapes.values() for length in one)),
            is_gradient=output.name.startswith("backward"),
        )

    def _character(self, output: _Output) -> Character:
        case = output.runs.case
        key = case.attrs.get(DIFFERENTIATED), output.name
        if key not in self._characters:
            like = case if output.name.startswith("backward") else case.forward_only()
            real, whole = (
                [_Output(_Runs(self.reference, one), output.name) for one in self.probes(like, has_integers)]
                for has_integers in (False, True)
            )
            self._characters[key] = _character_from(real, whole)
        return self._characters[key]


def _character_from(real: list[_Output], whole: list[_Output]) -> Character:
    def finite(probe: _Output) -> Array:
        return np.asarray(probe.wide()[np.isfinite(probe.wide())])

    def is_moved(probe: _Output) -> bool:
        inputs = [_widened(array).ravel() for array in probe.runs.case.operands.values()]
        return bool(np.isin(finite(probe), np.concatenate([[0], *inputs])).all())

    def jumps(probe: _Output) -> bool:
        return bool(probe.sensitivity(_SLIGHT).max(initial=0) > _JUMP * np.abs(finite(probe)).max(initial=1))

    scales = [scale for probe in real if (scale := np.abs(finite(probe)).max(initial=0)) > _SLIGHT**2]
    if not scales or not whole or any(map(jumps, whole)):
        return Character(scale=median(scales or [1]))
    is_integral = all((finite(probe) == np.rint(finite(probe))).all() for probe in whole)
    return Character(all(map(is_moved, real)), is_integral, median(scales))


def _widened(array: Array) -> Array:
    return in_plain_numpy(array).astype(_FLOAT64.numpy, copy=False)


def _have_equal_bits(first: Array, other: Array) -> bool:
    return bool(np.array_equal(first.view(f"u{first.itemsize}"), other.view(f"u{other.itemsize}")))
