"""A stored program on one backend, held against what its steps mean."""

from xcheck.errors import UsageError
from xcheck.oracle.comparison import equal
from xcheck.porting.agreement import Agreement, Outputs, first_difference, layout_difference, summed_up
from xcheck.porting.target import PortTarget
from xcheck.programs.answer import answer
from xcheck.programs.steps import variant_of
from xcheck.spec.case import Case


def right_outputs(case: Case) -> Outputs:
    """The results and the operands that are written to by their names, and each gradient as `d/name`."""
    right = answer(case.batch)
    if right.objections[0]:
        raise UsageError(f"the program has no single right answer, since {right.objections[0]}")
    stacks = right.results | {f"d/{name}": stack for name, stack in right.gradients.items()}
    return {name: stack[0, ...] for name, stack in stacks.items()}


def program_agreement(target: PortTarget, case: Case, backend: str, source: str) -> Agreement:
    attempts, expected = list(target.attempts(case)), right_outputs(case)
    if not attempts:
        return Agreement(backend=backend, word="no API", details=[_why_not(target, case)])
    details = []
    for name, actual in attempts[0].outputs.items():
        if name in expected and (layout := layout_difference(name, actual, expected[name], source)):
            details.append(layout)
        elif name in expected and (marks := ~equal(actual, expected[name])).any():
            details.append(first_difference(name, marks, actual, expected[name], source))
    return summed_up(attempts[0], backend, details, has_answer=True)


def _why_not(target: PortTarget, case: Case) -> str:
    spelled = target.backend.dialect.language(target.version, target.device, target.mode).templates
    missing = [variant for variant in map(variant_of, case.program.steps) if variant not in spelled]
    if missing:
        return f"it has no spelling for {', '.join(dict.fromkeys(missing))}"
    return "it is not given programs with such dtypes, indices or writes through views"
