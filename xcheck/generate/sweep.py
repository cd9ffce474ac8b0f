"""Recipes for every combination of the things that kernels branch on together.

Chance brings two features together often, but three or four too seldom for a short run to rely on. The sweep has the
same combinations on every seed; the seed picks their order, shapes and values.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, product
from typing import Any

from xcheck.generate.recipe import Recipe, settle
from xcheck.generate.shapes import STRUCTURAL
from xcheck.generate.space import Space
from xcheck.oracle.values import is_defined
from xcheck.spec.case import OPERANDS, VIEWS
from xcheck.spec.dtypes import DTYPES
from xcheck.spec.ops import CHOICES
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import CATEGORICAL, LARGE, Features, Size, with_implied

_SPECIAL_VALUES = ("zero", "nan", "infinity", "tie")
_INDEX_EDGES = (
    "negative_index",
    "index_past_end just_outside",
    "index_before_start just_outside",
    "index_past_end index_beyond_32_bits",
    "empty_axis index_past_end",
)
_REACH = {"int8": 2**7, "uint8": 2**8, "int16": 2**15, "uint16": 2**16}  # the first length that the dtype cannot hold
_RANKS = ("rank=1", "leading_axes", "trailing_axes", "leading_axes trailing_axes")
_INDEX_SHAPES = ("", "scalar_index", "index_rank>=2")
_EMPTIES = ("empty_data", "empty_axis", "empty_indices", "nothing_moved", "empty_tuple", "empty_tuple duplicate_index")
VECTOR_WIDTH = 16  # rows this long take vectorised paths
_TRIES = 3  # where the draw still decides much, such as which axes have stride 0
_FITS = (
    "index_fit=corner index_corner",
    "index_fit=broadcast index_broadcast",
    "index_fit=broadcast data_broadcast",
    "updates_fit=corner updates_corner",
    "updates_fit=broadcast updates_broadcast",
    "updates_fit=broadcast updates_lower_rank",
)
# Each side of where an 8-bit count wraps, and well past where a bfloat16 or float16 one stops growing.
_CROWDS = {"int8": (127, 128, 255, 256), "uint8": (255, 256), "bfloat16": (1024,), "float16": (8192,)}


@dataclass(frozen=True)
class _Aim:
    features: Features
    row_length: int | None = None
    crowd: int | None = None
    avoided: str = ""


def _aims(*choices: Iterable[str], **options: Any) -> Iterator[_Aim]:
    """One for each way to take an item from every list. An item is any number of features, with spaces between."""
    return (_Aim(frozenset(" ".join(items).split()), **options) for items in product(*choices))


def sweep(space: Space, size: Size, rng: Rng) -> Iterator[Recipe]:
    def each(category: str) -> list[str]:
        return [f"{category}={value}" for value in space.categories.get(category, [])] or [""]

    backward = ["backward" if space.derivatives else ""]
    passes: list[str] = list(space.derivatives) or [""]
    alone = [f"backward only_{name}_gradient" for name in space.differentiable if space.derivatives]
    reductions, fits = each("reduce"), ["", *_FITS]
    arithmetic = [one for one in reductions if one not in ("", "reduce=assign")]
    views = [f"{operand}_{view}" for operand in OPERANDS for view in VIEWS]
    index_views = [f"indices_{view}" for view in VIEWS]
    groups = [
        _aims(arithmetic, each("include_self"), passes, _SPECIAL_VALUES),
        _aims(reductions, each("dtype"), ["rank=1", "trailing_axes"], backward, ["duplicate_index"]),
        _aims(reductions, each("dtype"), ["infinity nan one_index"]),  # for cells that no index touches
        _aims(each("dtype"), each("index_fit"), ["full_width"]),
        _aims(each("mode"), each("index_dtype"), _INDEX_EDGES, backward),
        _aims(_RANKS * 2, _INDEX_SHAPES, fits, backward),
        _aims(_RANKS, ["length_one", "index_longer"], _FITS, reductions, backward),
        _aims(_EMPTIES, ["", "trailing_axes", "flat"], fits, backward + alone * (len(alone) > 1)),
        _aims(["empty_data trailing_axes"] * _TRIES, backward, avoided="empty_axis"),
        _aims(views, ["rank>=2"], fits, backward, row_length=VECTOR_WIDTH),
        _aims(index_views, each("index_dtype"), ["rank>=2"] * _TRIES, backward, row_length=VECTOR_WIDTH),
        _aims(["indices_expanded"], fits, ["rank>=2"] * _TRIES, backward, row_length=VECTOR_WIDTH),
    ]
    for name, length in _REACH.items():
        groups.append(_aims([f"index_dtype={name} size>={length} index_dtype_limit"], each("mode"), ["rank=1"]))
    for name, crowds in _CROWDS.items():
        crowded = [f"reduce=mean dtype={name} contention all_equal_index rank=1"]
        groups += [_aims(crowded, each("include_self"), backward, crowd=crowd) for crowd in crowds]
    aims = list(chain(*groups))
    rng.shuffle(aims)
    return (recipe for aim in aims if (recipe := _recipe(aim, space, size, rng)))


def _recipe(aim: _Aim, space: Space, size: Size, rng: Rng) -> Recipe | None:
    """None if the API cannot be given such a case."""
    settings = dict(name.split("=") for name in aim.features & CATEGORICAL)
    on = with_implied(aim.features - CATEGORICAL)
    dtype, index_dtype = (settings.get(key, space.categories[key][0]) for key in ("dtype", "index_dtype"))
    variants = [
        variant
        for variant in space.variants
        if all(str(variant.get(name)) == value for name, value in settings.items() if name in CHOICES)
        and ("flat" not in on or variant.get("axis", 0) is None)
        and any(on & STRUCTURAL <= features for _, features in space.skeletons(variant))
        and is_defined(variant, DTYPES[dtype])
    ]
    is_large = f"size>={LARGE}" in on or "contention" in on
    if not variants or dtype not in space.dtypes or index_dtype not in space.index_dtypes:
        return None
    if not on.isdisjoint(space.never) or size == ("small" if is_large else "large"):
        return None
    if "non_finite" in on and not DTYPES[dtype].inexact:
        return None
    on = settle(on | space.always, space.never, rng)
    off = (
        space.never | {"length_one", "rank>=4", *aim.avoided.split()} | ({"leading_axes"} if aim.row_length else set())
    )
    return Recipe(rng.choice(variants), dtype, index_dtype, on, off - on, row_length=aim.row_length, crowd=aim.crowd)
