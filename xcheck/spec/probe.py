"""A probe is a fixed, tiny case that shows what an API does with one class of input, its topic."""

from dataclasses import dataclass

from xcheck.spec.case import Case
from xcheck.spec.dtypes import INDEX_DTYPES, VALUE_DTYPES, Array

NEGATIVE, PAST_END, BEFORE_START = "negative index", "index past the end", "index before the start"
INDEX_TOPICS = (NEGATIVE, PAST_END, BEFORE_START)
DTYPE_TOPICS = (*(f"{name} values" for name in VALUE_DTYPES), *(f"{name} indices" for name in INDEX_DTYPES))
BAD_AXIS = "axis out of range"
# The behaviours that any topic can have.
ACCEPTS, RAISES, DIES, HANGS, GARBAGE = "accepts", "raises", "dies", "hangs", "garbage"
LOSES_DEVICE = "loses the device"  # it raises, and so does every later call of its process, as after a CUDA assert


@dataclass(frozen=True)
class Probe:
    """`outcomes` names the results that have a name. A probe with none has no right answer, so any result will do."""

    topic: str
    case: Case
    outcomes: dict[str, Array]
    output: str = "out"  # or the operand whose gradient is looked at
    signed_zeros: bool = False
