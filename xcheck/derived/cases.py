"""Loading, lowering and measuring the cases of any derived op."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from xcheck.derived.op import DerivedOp, op_of
from xcheck.errors import UsageError
from xcheck.generate.features import by_case, declared, reduction_marks, size_features, value_marks
from xcheck.oracle.flow import Flow
from xcheck.spec.case import Batch, Case
from xcheck.spec.casefile import StoredCase, load_inputs
from xcheck.spec.checks import InvalidShapes, check_derivative, check_dtype
from xcheck.spec.dtypes import Shape
from xcheck.spec.key import holds_booleans
from xcheck.spec.ops import CHOICES
from xcheck.spec.vocabulary import Features
from xcheck.spec.window import cached_until_judged


@cached_until_judged
def lower(batch: Batch) -> Flow:
    """Raises InvalidShapes."""
    if not batch.shapes["data"]:
        raise InvalidShapes("rank_mismatch", "data must have rank 1 or more")
    return op_of(batch).lower(batch)


def out_shape_of(batch: Batch) -> Shape | None:
    """Of one case. None if the shapes are invalid."""
    try:
        return lower(batch).out_shape[1:]
    except InvalidShapes:
        return None


@lru_cache(maxsize=1)  # whoever draws a batch often measures it before the stream does
def measure(batch: Batch) -> list[Features]:
    op = op_of(batch)
    names, marks = declared(batch) + op.declared(batch), value_marks(batch)
    try:
        flow = lower(batch)
    except InvalidShapes as error:
        return by_case([*names, error.feature], marks, len(batch))
    own_names, own_marks = op.marks(flow)
    names += own_names + size_features(flow.moved // len(batch))
    names += ["length_one"] * (1 in batch.shapes["data"])
    if not flow.moved and "padding_index" not in own_marks:
        names.append("nothing_moved")
    if flow.reduce in ("mul", "min", "max") and flow.moved:
        marks |= reduction_marks(flow)
    return by_case(names, marks | own_marks, len(batch))


def load_case(stored: StoredCase, folder: Path, op: DerivedOp) -> Case:
    """Its shapes may be invalid: `lower` tells."""
    written, attrs = stored.operands(), dict(stored.attrs or {})
    if "access" in op.attributes and "updates" in written:
        attrs.setdefault("access", "write")
    if "boundaries" in op.attributes:  # the operand's name says it
        attrs.setdefault("boundaries", next((way for way in CHOICES["boundaries"] if way in written), "rows"))
    masks = [
        name
        for name, operand in written.items()
        if operand.dtype == "bool"
        or (not operand.dtype and (holds_booleans(operand.values) or name.startswith("mask")))
    ]
    attrs = op.complete(attrs)
    case = load_inputs(Case, op.program(attrs, op.roles(attrs, written, masks)), stored, folder)
    for name, array in case.operands.items():
        check_dtype(name, array, case.program.roles.get(name, "values"), case.data)
    if op.objection(case) and not stored.wrt:
        case = replace(case, wrt=case.wrt[:1])
    if objection := op.objection(case):
        raise UsageError(objection)
    out_shape = out_shape_of(case.batch)  # also refuses a case that moves too much
    if case.derivative and out_shape is not None:
        check_derivative(case, out_shape)
    return case
