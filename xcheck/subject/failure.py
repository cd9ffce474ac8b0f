"""One way in which some cases of a batch went wrong."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from xcheck.oracle.comparison import Comparison
from xcheck.results.schema import Kind, Phase, Symptom
from xcheck.spec.dtypes import Array


@dataclass(frozen=True)
class Failure:
    phase: Phase
    symptom: Symptom
    kind: Kind
    message: str = ""
    output: str = "out"  # a result, or the operand whose gradient is wrong, or that was changed
    expected: Array | None = None  # stacks, for the whole group of cases that failed this way
    actual: Array | None = None
    comparison: Comparison | None = None
    lethal: bool = False
    loses_device: bool = False  # so each time that it shows costs a worker
    outputs: dict[str, Array] = field(default_factory=dict)  # all that the pass gave
    rows: Sequence[int] = (0,)  # of the batch, that the stacks hold

    @property
    def family(self) -> tuple[Phase, Symptom]:
        """What stays the same while a case shrinks. Bad memory gives a wrong number as readily as a crash."""
        return self.phase, self.symptom

    def of_row(self, row: int) -> "Failure":
        """As if that row of the batch had been run alone."""
        if len(self.rows) == 1:
            return self
        at = slice(position := self.rows.index(row), position + 1)
        expected, actual = (None if stack is None else stack[at] for stack in (self.expected, self.actual))
        comparison = self.comparison
        if comparison is not None:  # its choices and shares are about positions in the whole stack
            size = comparison.wrong[position].size
            choices = {cell % size: values for cell, values in comparison.choices.items() if cell // size == position}
            stacks = comparison.expected[at], comparison.actual[at], comparison.wrong[at], comparison.slack[at]
            comparison = Comparison(*stacks, choices=choices)
        outputs = {name: stack[at] for name, stack in self.outputs.items()}
        return replace(self, expected=expected, actual=actual, comparison=comparison, outputs=outputs, rows=(0,))
