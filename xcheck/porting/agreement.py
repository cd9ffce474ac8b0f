"""Whether an attempt gave the same as the framework that the call comes from, or as the spec."""

from functools import partial
from typing import Literal, TypeAlias, get_args

import msgspec
import numpy as np

from xcheck.derived.any_case import features_of, flow_of, op_name
from xcheck.oracle.comparison import equal
from xcheck.oracle.derivatives import compare_derivative
from xcheck.oracle.parts import passes_in_parts
from xcheck.oracle.values import compare_result
from xcheck.porting.changes import OPTIONS
from xcheck.porting.target import Attempt
from xcheck.spec.case import Case
from xcheck.spec.casefile import Operand, store_operand
from xcheck.spec.dtypes import DTYPE_OF, Array
from xcheck.spec.formula_case import FormulaBatch, FormulaCase
from xcheck.spec.ops import DEFAULTS

# From the worst to the best.
Word: TypeAlias = Literal["known fault", "differs silently", "crashes", "refused", "no API", "same"]
WORDS: tuple[Word, ...] = get_args(Word)
Outputs: TypeAlias = dict[str, Array]

_MOST_SHOWN = 256  # elements


class Agreement(msgspec.Struct, kw_only=True):
    backend: str
    word: Word
    api: str = ""
    how: str = ""  # the call was restated for that API
    details: list[str] = []
    case: str = ""  # of a recording, the one that this verdict is on
    outputs: dict[str, Operand] = {}


def no_api(nearest: Attempt | None, case: Case, backend: str, expected: Outputs | None, source: str) -> Agreement:
    """Names the `nearest` API, and says how that differs on this case."""
    names = ("reduce", *OPTIONS, "access")
    settings = [f"{name}={value}" for name in names if (value := case.attrs.get(name)) not in (None, DEFAULTS[name])]
    details = [f"no single call does {op_name(case)} with {', '.join([*settings, case.dtype.name])}"]
    if nearest is not None:
        own = agreement_of(nearest, case, backend, expected, source)
        outcome = ["it gives the same on this case"] if own.word == "same" else own.details
        details += [f"the nearest is {nearest.api}, {nearest.how}", *outcome]
    return Agreement(backend=backend, word="no API", details=details)


def agreement_of(attempt: Attempt, case: Case, backend: str, expected: Outputs | None, source: str) -> Agreement:
    """`expected` is what `source` gives, or None if it raises."""
    details = []
    if expected is not None:
        details = _differences(case, attempt.outputs, expected, source) if attempt.outputs else []
    elif attempt.outputs:
        details = [f"it gives a result where {source} raises"]
    return summed_up(attempt, backend, details, has_answer=expected is not None)


def summed_up(attempt: Attempt, backend: str, differences: list[str], has_answer: bool) -> Agreement:
    word: Word = "same"
    details = differences.copy()
    if attempt.mutated:
        details.append(f"it changes its {attempt.mutated}")
    if details:
        word = "differs silently"
    elif attempt.died:
        word = "crashes"
    elif attempt.error and has_answer:
        word = "refused"
    if attempt.error:
        details.append(f"{'' if attempt.failed_in in ('', 'forward') else f'{attempt.failed_in}: '}{attempt.error}")
    if attempt.known and word != "same":
        word = "known fault"
        details.append(f"{attempt.known.reason} {attempt.known.link}".strip())
    elif attempt.nearby and word == "same" and not attempt.error:
        details.append(f"a known bug did not show this time, but may: {attempt.nearby.reason}")
    elif attempt.unspecified and not attempt.error:
        details.append("its docs leave this input unspecified")
    outputs = {name: shown(array) for name, array in attempt.outputs.items()}
    return Agreement(backend=backend, word=word, api=attempt.api, how=attempt.how, details=details, outputs=outputs)


def shown(array: Array) -> Operand:
    small = array.size <= _MOST_SHOWN and array.dtype in DTYPE_OF
    return store_operand(array) if small else Operand(array.dtype.name, list(array.shape))


def output_words(name: str) -> str:
    return "result" if name == "out" else f"d/{name}"


def _differences(case: Case, actual: Outputs, expected: Outputs, source: str) -> list[str]:
    """Two answers that the spec allows may differ by rounding and by how they split a tie, and still be the same."""
    both = [name for name in actual if name in expected]
    actual, expected = ({name: outputs[name] for name in both} for outputs in (actual, expected))
    for name in both:
        if layout := layout_difference(output_words(name), actual[name], expected[name], source):
            return [layout]
    unequal = {name: marks for name in both if (marks := ~equal(actual[name], expected[name])).any()}
    if not unequal or _agree_in_parts(case, actual, expected):
        return []
    if "out" in unequal:
        wrong = [compare_result(flow_of(case), outputs["out"][None]) for outputs in (actual, expected)]
        if flow_of(case).copies:
            why = "" if any(wrong) else "; another of the duplicates wins"
            return [_first("out", unequal["out"], actual, expected, source) + why]
        if any(wrong):
            marks = unequal["out"] & np.any([one.wrong[0] for one in wrong if one], axis=0)
            if marks.any():
                return [_first("out", marks, actual, expected, source)]
    if unequal.keys() == {"out"}:
        return []
    return _gradient_differences(case, unequal, actual, expected, source)


def _agree_in_parts(case: Case, actual: Outputs, expected: Outputs) -> bool:
    sides = {"actual": actual, "expected": expected}

    def agree(part: FormulaBatch, stacks: Outputs) -> bool:
        own, theirs = ({name: stacks[f"{side}/{name}"][0] for name in actual} for side in sides)
        return not _differences(part.case(0), own, theirs, source="")

    stacks = {f"{side}/{name}": array[None] for side, outputs in sides.items() for name, array in outputs.items()}
    return isinstance(case, FormulaCase) and passes_in_parts(case.batch, stacks, agree)


def _gradient_differences(case: Case, unequal: Outputs, actual: Outputs, expected: Outputs, source: str) -> list[str]:
    (own, own_wrong), (theirs, their_wrong) = (_gradient_rule(case, outputs) for outputs in (actual, expected))
    if own == theirs != "wrong":
        return []
    why = {
        ("spec", "all writers"): "; only the duplicate that wins gets a gradient",
        ("all writers", "spec"): "; duplicates that lose get a gradient too",
        ("spec", "wrong"): f"; it is {source} that departs from the spec",
    }.get((own, theirs), "")
    suspect = {name: unequal[name] & (own_wrong.get(name, False) | their_wrong.get(name, False)) for name in unequal}
    return [_first(name, marks, actual, expected, source) + why for name, marks in suspect.items() if marks.any()]


def _gradient_rule(case: Case, outputs: Outputs) -> tuple[Literal["spec", "all writers", "wrong"], Outputs]:
    """The rule that these gradients follow, and where they depart from the spec's."""
    gradients = {name: array[None] for name, array in outputs.items() if name != "out"}
    compare = partial(compare_derivative, flow_of(case), outputs["out"][None], gradients)
    wrong = {name: comparison.wrong[0] for name, comparison in compare().items()}
    if not wrong:
        return "spec", wrong
    return "wrong" if compare(frozenset(["gradient_to_all_writers"])) else "all writers", wrong


def layout_difference(words: str, actual: Array, expected: Array, source: str) -> str | None:
    for aspect in ("shape", "dtype"):
        if (own := getattr(actual, aspect)) != (theirs := getattr(expected, aspect)):
            return f"{words} has {aspect} {own}, and {theirs} in {source}"
    return None


def _first(name: str, marks: Array, actual: Outputs, expected: Outputs, source: str) -> str:
    return first_difference(output_words(name), marks, actual[name], expected[name], source)


def first_difference(words: str, marks: Array, actual: Array, expected: Array, source: str) -> str:
    at = np.unravel_index(marks.argmax(), marks.shape)
    place = f"[{', '.join(map(str, at))}]" if at else ""
    count = f" ({int(marks.sum()):,} of {marks.size:,} differ)" if marks.size > 1 else ""
    return f"{words}{place} is {actual[at]!s}, and {expected[at]!s} in {source}{count}"


def warnings_for(case: Case) -> list[str]:
    """What the call leans on that frameworks do not promise."""
    features, warnings = features_of(case), []
    if "duplicate_index" in features and _has_rival_writers(case):
        warnings.append("duplicate indices under assignment: no framework promises which of them wins")
    if "negative_index" in features and case.attrs.get("mode", "raise") == "raise":
        warnings.append("a negative index: many APIs refuse it, or leave it unspecified")
    if case.attrs.get("reduce") == "mean" and not case.dtype.inexact:
        warnings.append("a mean of integers: frameworks do not say how it is rounded")
    if "order_matters" in features:
        warnings.append("an integer apart from an array in the key: frameworks order the axes differently")
    return warnings


def _has_rival_writers(case: Case) -> bool:
    """One update that is broadcast may be written twice without harm."""
    if isinstance(case, FormulaCase) and case.shapes.get("updates") in (None, case.geometry.moved_shape):
        return case.updates is not None and case.reduce == "assign"
    flow = flow_of(case)
    if flow.reduce != "assign":
        return False
    last = np.zeros(flow.cells, np.int64)
    last[flow.cell] = flow.source
    return bool((last[flow.cell] != flow.source).any())
