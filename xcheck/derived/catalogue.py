"""Every op by its name."""

import os
from pathlib import Path

from xcheck.derived.embeddings import Embedding, EmbeddingBag
from xcheck.derived.masks import BooleanMask, MaskedFill, MaskedScatter, MaskedSelect
from xcheck.derived.op import DerivedOp
from xcheck.derived.segments import SegmentReduce
from xcheck.derived.subscript import Subscript
from xcheck.errors import UsageError, unknown
from xcheck.programs.program import PROGRAM_OP
from xcheck.spec.ops import Op, is_spec_file, load_op, op_names

_KINDS = (Subscript, MaskedSelect, MaskedFill, MaskedScatter, BooleanMask, Embedding, EmbeddingBag, SegmentReduce)
DERIVED_OPS: dict[str, DerivedOp] = {kind.name: kind() for kind in _KINDS}


def all_op_names() -> list[str]:
    return [*op_names(), *DERIVED_OPS, PROGRAM_OP.name]


def find_op(name: str | os.PathLike[str], folder: Path = Path()) -> Op | DerivedOp:
    """A built-in op, or the one in a spec file, relative to `folder`."""
    if name == PROGRAM_OP.name:
        raise UsageError("this takes a single op. Programs are searched by `xcheck run --op program`.")
    if str(name) in DERIVED_OPS:
        return DERIVED_OPS[str(name)]
    if not is_spec_file(str(name)) and name not in op_names():
        raise unknown("op", name, all_op_names())
    return load_op(name, folder)
