"""Making a whole program of some steps."""

from collections.abc import Iterable, Mapping

from xcheck.programs.program import StepProgram, operands_of
from xcheck.programs.steps import kind_of, names_in, with_arguments
from xcheck.spec.program import Role, Step


def assembled(steps: Iterable[Step], returned: Iterable[str], roles: Mapping[str, Role], dynamic: bool) -> StepProgram:
    """Without the steps whose results nothing needs, and the operands that no step needs."""
    returned = tuple(dict.fromkeys(returned))
    needed, kept = set(returned), list[Step]()
    for step in reversed(list(steps)):
        if kind_of(step).in_place or step.result in needed:
            kept.insert(0, step)
            needed.update(names_in(step))
    own = {name: roles[name] for name in operands_of(kept)}
    defined = {*own, *(step.result for step in kept)}
    return StepProgram(own, tuple(kept), None, tuple(name for name in returned if name in defined), dynamic)


def renamed(step: Step, names: Mapping[str, str]) -> Step:
    def own(text: str) -> str:
        name, dot, rest = text.partition(".")
        return names.get(name, name) + dot + rest

    return with_arguments(step._replace(result=own(step.result)), own)
