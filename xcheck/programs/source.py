"""A program as a Python function in one framework, written from its dialect's spellings."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from string import Formatter

from xcheck.errors import UsageError, unknown
from xcheck.programs.editing import renamed
from xcheck.programs.program import StepProgram
from xcheck.programs.state import Tensor
from xcheck.programs.steps import KINDS, fields_of, indices_of, kind_of, variant_of, variants_of
from xcheck.spec.program import Step

FUNCTION = "program"
VARIANTS = {variant: kind for kind in KINDS.values() for variant in variants_of(kind)}
_FURTHER_FIELDS = ("device", "dtype", "lengths", "swapped", "before")


def check_spellings(spellings: Mapping[str, str]) -> None:
    for variant, text in spellings.items():
        if variant not in VARIANTS:
            raise unknown("step", variant, VARIANTS)
        fields = [*VARIANTS[variant].parameters, *VARIANTS[variant].defaults, *_FURTHER_FIELDS]
        for _, name, _, _ in Formatter().parse(text):
            if name is not None and name not in fields:
                raise UsageError(f"the spelling of {variant}: {unknown('field', name, fields)}")


@dataclass(frozen=True)
class Language:
    """How one framework says the steps, in one mode."""

    spellings: Mapping[str, str]  # an empty one means that it cannot say the step
    mutable: bool  # if not, a write gives a new array, which takes over the old one's name
    dynamic: bool  # whether shapes can be dynamic
    returns_writes: bool = False  # whether an operand that is written to must be returned, for the write to be seen

    @cached_property
    def templates(self) -> dict[str, str]:
        """By variant. Operators and subscripts are spelled as in Python, unless the dialect says otherwise."""
        found: dict[str, str] = {}
        for variant, kind in VARIANTS.items():
            usual = kind.syntax
            if kind.in_place and not self.mutable:
                usual = found.get(variant.replace(kind.name, kind.out_of_place), "") if kind.out_of_place else ""
            found[variant] = self.spellings.get(variant, usual)
        return {variant: text for variant, text in found.items() if text}

    @cached_property
    def _reserved(self) -> set[str]:
        texts = [text for template in self.templates.values() for text, *_ in Formatter().parse(template)]
        return {FUNCTION, *(word for text in texts for word in re.findall(r"(?<![\w.'])\w+", text))}

    def can_say(self, program: StepProgram) -> bool:
        return all(variant_of(step) in self.templates for step in program.steps)

    def source(
        self, program: StepProgram, returned: tuple[str, ...], tensors: Mapping[str, Tensor], device: str
    ) -> str:
        names = {name: f"_{name}" if name in self._reserved else name for name in tensors}
        lines = [self._line(renamed(step, names), _further_fields(step, tensors, device)) for step in program.steps]
        lines += [f"return {', '.join(names[name] for name in returned)}"] if returned else []
        return "\n    ".join([f"def {FUNCTION}({', '.join(names[name] for name in program.roles)}):", *lines])

    def _line(self, step: Step, further: dict[str, str]) -> str:
        text = self.templates[variant_of(step)].format(**fields_of(step) | further)
        return text if kind_of(step).in_place and self.mutable else f"{step.result} = {text}"


def _further_fields(step: Step, tensors: Mapping[str, Tensor], device: str) -> dict[str, str]:
    """`lengths` is the shape of what the step selects, or else of its result."""
    result = tensors[step.result]
    own = tensors.get(step.arguments[0], result) if step.arguments else result
    rank, lengths = len(own.shape), result.shape
    axis = step.attrs.get("axis", 0) % max(rank, 1)
    if step.op.name.startswith("index_put"):
        lengths = (*tensors[indices_of(step)[0]].shape, *own.shape[1:])
    return {
        "device": repr(device),
        "dtype": result.dtype.name,
        "lengths": str(list(lengths)),
        "swapped": str([rank - 1, *range(1, rank - 1), 0]),
        "axis": str(axis),
        "before": ":, " * axis,
    }
