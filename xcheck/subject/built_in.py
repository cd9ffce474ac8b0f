"""The subject of an API in a dialect."""

from xcheck.programs.program import ProgramOp
from xcheck.spec.ops import Op
from xcheck.subject.derived.subject import DerivedSubject
from xcheck.subject.formula.subject import FormulaSubject
from xcheck.subject.mapped.subject import MappedSubject
from xcheck.subject.program.subject import ProgramSubject
from xcheck.subject.protocol import Implementation, Subject


def subject_for(tested: Implementation) -> Subject:
    subject = _of_one_call(tested)
    return MappedSubject(subject, tested.api) if tested.mode == "vmap" else subject


def _of_one_call(tested: Implementation) -> Subject:
    op = tested.dialect.op_of(tested.api)
    if isinstance(op, ProgramOp):
        return ProgramSubject(tested)
    return FormulaSubject(tested) if isinstance(op, Op) else DerivedSubject(tested, op)
