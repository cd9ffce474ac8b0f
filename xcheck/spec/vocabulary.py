"""The features of a case. Generation, dialects, coverage, triggers and baselines all speak this one vocabulary."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Literal, TypeAlias

from xcheck.errors import unknown
from xcheck.spec.case import PARTS, VIEWS
from xcheck.spec.dtypes import FLOAT8, INDEX_DTYPES, VALUE_DTYPES
from xcheck.spec.ops import CHOICES

Features: TypeAlias = frozenset[str]
Size: TypeAlias = Literal["small", "large", "all", "huge"]

SIZES = (9, 2**7, 2**8, 2**11, 2**15, 2**16)
LARGE = 2**7  # elements in the largest operand
CONTENTION = 2**7  # indices for each place that they address
LONG_AXIS = 16
HUGE_POWERS = (31, 32)
HUGE_INDEX = 2**30
MAX_GENERATED_RANK = 6


@dataclass(frozen=True)
class Feature:
    words: str
    implies: str | None = None
    # Tiny cases have an incidental feature by accident, so a minimal case does not show that a bug needs it.
    incidental: bool = False


def _ladder(prefix: str, steps: Iterable[object], words: str) -> dict[str, Feature]:
    names = {f"{prefix}>={step}": step for step in steps}
    below = [None, *names]
    return {name: Feature(words.format(step), below[rung]) for rung, (name, step) in enumerate(names.items())}


_INDICES = {
    "negative_index": Feature("a negative index"),
    "duplicate_index": Feature("duplicate indices"),
    "aliased_index": Feature("both i and i-n as indices", "duplicate_index"),
    "all_equal_index": Feature("all indices equal", "duplicate_index", incidental=True),
    "contention": Feature(f"{CONTENTION} or more indices for one place", "duplicate_index"),
    "sorted_index": Feature("sorted indices", incidental=True),
    "unsorted_index": Feature("unsorted indices"),
    "permutation_index": Feature("indices that form a permutation", incidental=True),
    "first_index": Feature("an index at the start of the axis", incidental=True),
    "last_index": Feature("an index at the end of the axis", incidental=True),
    "index_longer": Feature("more indices than the axis is long"),
    "index_shorter": Feature("fewer indices than the axis is long", incidental=True),
    "one_index": Feature("one index in each lane", incidental=True),
    "index_dtype_limit": Feature("an index at the limit of its dtype"),
    "outside_index": Feature("an out-of-bounds index"),
    "index_past_end": Feature("an index past the end", "outside_index"),
    "index_before_start": Feature("an index before the start", "outside_index"),
    "just_outside": Feature("an index just out of bounds", "outside_index"),
    "far_outside": Feature("an index further out of bounds", "outside_index"),
    "huge_index": Feature("an index of 2^30 or more", "far_outside"),
    "index_beyond_32_bits": Feature("an index beyond 32 bits", "huge_index"),
}
_SHAPES = {
    "rank=1": Feature("data of rank 1", incidental=True),
    **_ladder("rank", range(2, MAX_GENERATED_RANK + 1), "data of rank {} or more"),
    **_ladder("index_rank", (2, 3), "indices that span {} or more axes of their own"),
    "scalar_index": Feature("a single index or tuple with no axis of its own"),
    "scalar_output": Feature("a 0-d result or update", incidental=True),
    "leading_axes": Feature("axes before the indexed one"),
    "trailing_axes": Feature("axes after the indexed one"),
    "negative_axis": Feature("a negative axis"),
    "flat": Feature("axis=None"),
    "batch_dims": Feature("batch dimensions"),
    "deep_tuple": Feature("tuples of two or more components"),
    "length_one": Feature("an axis of length 1", incidental=True),
    "empty": Feature("an empty operand"),
    "empty_data": Feature("empty data", "empty"),
    "empty_axis": Feature("an empty indexed axis", "empty_data"),
    "nothing_moved": Feature("nothing to read or write", "empty"),
    "empty_indices": Feature("empty indices", "nothing_moved"),
    "empty_tuple": Feature("tuples of length 0", "empty"),
    "index_corner": Feature("indices smaller than the data off the axis"),
    "index_broadcast": Feature("indices that broadcast"),
    "data_broadcast": Feature("data that broadcasts"),
    "updates_corner": Feature("updates larger than the indices"),
    "updates_broadcast": Feature("updates that broadcast"),
    "updates_lower_rank": Feature("updates with fewer axes that broadcast", "updates_broadcast"),
    "scalar_updates": Feature("a scalar update that broadcasts", "updates_broadcast"),
}
_KEYS = {
    "single_item": Feature("a key of one item", incidental=True),
    "several_items": Feature("a key of two or more items", incidental=True),
    "basic_key": Feature("a key with no array or mask", incidental=True),
    "full_slice": Feature("a bare : in the key", incidental=True),
    "ellipsis": Feature("... in the key"),
    "parting_ellipsis": Feature("an empty ... between an array and another index", "ellipsis", incidental=True),
    "new_axis": Feature("None in the key"),
    "integer_item": Feature("an integer in the key"),
    "slice_item": Feature("a slice with a bound or a step"),
    "slice_step": Feature("a slice that skips elements", "slice_item"),
    "negative_step": Feature("a negative step", "slice_item"),
    "negative_bound": Feature("a slice bound that counts from the end", "slice_item"),
    "clipped_bound": Feature("a slice bound outside its axis", "slice_item"),
    "empty_slice": Feature("a slice that selects nothing", "slice_item"),
    "advanced_key": Feature("an array or a mask in the key"),
    "array_item": Feature("an index array in the key", "advanced_key"),
    "mask_item": Feature("a mask in the key", "advanced_key"),
    "list_item": Feature("a Python list in the key", "advanced_key"),
    "several_arrays": Feature("two or more arrays or masks", "advanced_key"),
    "arrays_apart": Feature("arrays with other axes between them", "several_arrays"),
    "arrays_broadcast": Feature("arrays of different shapes", "several_arrays"),
    "updates_higher_rank": Feature("updates with more axes, of length 1, than the key selects", "updates_broadcast"),
    "order_matters": Feature("arrays that only an integer or an empty ... moves to the front", "advanced_key"),
}
_MASKS = {
    "mask_rank>=2": Feature("a mask of rank 2 or more"),
    "mask_broadcast": Feature("a mask that broadcasts"),
    "scalar_mask": Feature("a 0-d mask"),
    "all_true_mask": Feature("a mask that is all true", incidental=True),
    "all_false_mask": Feature("a mask that is all false"),
}
_SEGMENTS = {
    "padding_set": Feature("a padding_idx"),
    "padding_index": Feature("an index that is the padding_idx", "padding_set"),
    "negative_padding": Feature("a negative padding_idx", "padding_set"),
    "weighted": Feature("weights"),
    "several_segments": Feature("two or more segments or bags"),
    "long_segment": Feature("a segment or bag of two or more items"),
    "empty_segment": Feature("an empty segment or bag"),
    "empty_last_segment": Feature("an empty segment or bag at the end", "empty_segment"),
}
_INVALID = {
    "invalid": Feature("invalid shapes"),
    "invalid_axis": Feature("an axis out of range", "invalid"),
    "invalid_tuple": Feature("more index components than the data has axes", "invalid"),
    "invalid_key": Feature("a key that is not well formed", "invalid"),
    "invalid_boundaries": Feature("boundaries that do not divide the items", "invalid"),
    "rank_mismatch": Feature("ranks that do not match", "invalid"),
    "shape_mismatch": Feature("shapes that do not match", "invalid"),
    "index_mismatch": Feature("indices whose shape does not match", "shape_mismatch"),
    "mask_mismatch": Feature("a mask whose shape does not match", "shape_mismatch"),
    "updates_mismatch": Feature("updates or weights whose shape does not match", "shape_mismatch"),
    "short_updates": Feature("updates that are too short", "updates_mismatch"),
    "long_updates": Feature("updates that are too long", "updates_mismatch"),
    "low_rank_updates": Feature("updates with too few axes", "updates_mismatch"),
    "high_rank_updates": Feature("updates with too many axes", "updates_mismatch"),
}
_SIZES = {
    **_ladder("size", SIZES, "an operand or an axis of {} or more elements"),
    "two_long_axes": Feature(f"two axes of {LONG_AXIS} or more elements", f"size>={LONG_AXIS**2}"),
    **_ladder("offset", [f"2^{power}" for power in HUGE_POWERS], "an offset of {} or more elements"),
}
_VALUES = {
    "non_finite": Feature("a NaN or an infinity"),
    "nan": Feature("a NaN", "non_finite"),
    "infinity": Feature("an infinity", "non_finite"),
    "zero": Feature("a zero"),
    "negative_zero": Feature("a negative zero", "zero"),
    "zero_factor": Feature("a zero factor", "zero"),
    "two_zero_factors": Feature("two zero factors in one product", "zero_factor"),
    "tie": Feature("a tie"),
    "excluded_tie": Feature("a tie with an excluded element"),
    "negative_value": Feature("a negative value"),
    "all_negative": Feature("only negative values", "negative_value", incidental=True),
    "wide_value": Feature("a value that a narrower dtype cannot hold"),
    "large_value": Feature("a value too large for exp in float16"),
    "full_width": Feature("values that fill the width of their dtype", "wide_value"),
    "extreme_value": Feature("a value near the limit of its dtype", "wide_value"),
    "subnormal": Feature("a subnormal value", "wide_value"),
}
_VIEW_WORDS = {"expanded": "with stride 0", "offset": "at a storage offset", "reversed": "with negative strides"}
_VIEWS = {
    "view": Feature("an operand that is a view"),
    **{f"{operand}_view": Feature(f"{operand} as a view", "view") for operand in PARTS},
    **{
        f"{operand}_{view}": Feature(f"{operand} {_VIEW_WORDS.get(view, view)}", f"{operand}_view")
        for operand in PARTS
        for view in VIEWS
    },
}
_GRADIENTS = {
    "derivative": Feature("gradients being tracked"),
    "backward": Feature("a backward pass", "derivative"),
    "second_backward": Feature("a second backward pass", "backward"),
    "second_order": Feature("a second-order derivative", "backward"),
    "forward_mode": Feature("a forward-mode derivative", "derivative"),
    "only_data_gradient": Feature("a gradient for the data alone", "derivative"),
    "only_updates_gradient": Feature("a gradient for the updates alone", "derivative"),
    "only_weights_gradient": Feature("a gradient for the weights alone", "derivative"),
    "nonuniform_cotangent": Feature("a non-uniform cotangent", "backward"),
    "full_width_cotangent": Feature("a cotangent that fills the width of its dtype", "backward"),
}
_INDEXING_STEPS = "subscript assign add_at take take_along_axis index_put scatter put_along_axis masked_fill"
_OTHER_STEPS = (
    "where transpose reshape expand flip roll copy concatenate cast sum add subtract multiply remainder greater"
)
INDEXING_STEPS = frozenset(f"step_{name}" for name in _INDEXING_STEPS.split())
_PROGRAMS = {
    "indexed_read": Feature("a read with index arrays"),
    "indexed_write": Feature("a write with index arrays"),
    "summing_write": Feature("a write that adds", "indexed_write"),
    "extreme_write": Feature("a write that takes the maximum or minimum", "indexed_write"),
    "in_place": Feature("a step in place"),
    "writes_operand": Feature("a write to an operand", "in_place"),
    "write_through_view": Feature("a write that is seen through a view", "in_place"),
    "overwrites_kept": Feature("a write to what a backward pass may need", "in_place", incidental=True),
    "several_writes": Feature("two or more writes"),
    "reused_array": Feature("an array that is used twice"),
    "scatter_from_target": Feature("an indexed write of values that come from its target"),
    "overwrite_from_target": Feature("an overwrite with values that come from its target", "in_place"),
    "strided_argument": Feature("a strided view in a write or an indexed read"),
    "expanded_argument": Feature("an expanded array in a write or an indexed read"),
    "constant_array": Feature("a constant array"),
    "made_array": Feature("an array from arange or full_like"),
    "writes_number": Feature("a Python number as the value of a write", incidental=True),
    "changes_dtype": Feature("a cast"),
    "dynamic_shapes": Feature("dynamic shapes"),
    "other_lengths": Feature("other lengths than in the first call", "dynamic_shapes"),
    **{
        f"step_{name}": Feature(f"the step {name}", incidental=True)
        for name in (*_INDEXING_STEPS.split(), *_OTHER_STEPS.split(), "arange", "full_like", "array")
    },
}
_MAPPING = {
    "mapped_data": Feature("mapped data"),
    "mapped_indices": Feature("mapped indices"),
    "mapped_updates": Feature("mapped updates"),
    "shared_data": Feature("data that is not mapped", incidental=True),
    "shared_gradient": Feature("a gradient for an operand that is not mapped", incidental=True),
    "mapped_inner_axis": Feature("a mapped axis that is not the first"),
    "several_lanes": Feature("a mapped axis of length 2 or more"),
}

# A case has exactly one value of each of these, as the feature `name=value`.
CATEGORIES = CHOICES | {"dtype": (*VALUE_DTYPES, *FLOAT8), "index_dtype": INDEX_DTYPES}
GROUPS = {
    "attributes and dtypes": {
        f"{name}={value}": Feature(f"{name}={value}") for name, values in CATEGORIES.items() for value in values
    },
    "indices": _INDICES,
    "shapes": _SHAPES,
    "keys": _KEYS,
    "masks": _MASKS,
    "embeddings and segments": _SEGMENTS,
    "invalid input": _INVALID,
    "sizes": _SIZES,
    "values": _VALUES,
    "layouts": _VIEWS,
    "gradients": _GRADIENTS,
    "programs": _PROGRAMS,
    "vmap": _MAPPING,
}
VOCABULARY = {name: feature for group in GROUPS.values() for name, feature in group.items()}
CATEGORICAL = frozenset(GROUPS["attributes and dtypes"])
REDUCTIONS = frozenset(f"reduce={name}" for name in CHOICES["reduce"])  # every scatter has one
WRITES = REDUCTIONS | {f"access={name}" for name in CHOICES["access"] if name != "read"}
STEPS = frozenset(name for name in _PROGRAMS if name.startswith("step_"))
HUGE = frozenset(f"offset>=2^{power}" for power in HUGE_POWERS)
INCIDENTAL = frozenset(name for name, feature in VOCABULARY.items() if feature.incidental)
_POSITION = {name: position for position, name in enumerate(VOCABULARY)}


def known_feature(name: str) -> str:
    if name not in VOCABULARY:
        raise unknown("feature", name, VOCABULARY)
    return name


def is_of_size(features: Features, size: Size) -> bool:
    return size in ("all", "huge") or (size == "large") == (f"size>={LARGE}" in features)


def in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=_POSITION.__getitem__)


@cache
def implied_by(name: str) -> Features:
    """The more general features that every case with this one has too."""
    parent = VOCABULARY[name].implies
    return frozenset() if parent is None else implied_by(parent) | {parent}


@cache
def kinds_of(name: str) -> Features:
    """The more special features that imply this one."""
    return frozenset(other for other in VOCABULARY if name in implied_by(other))


def with_implied(names: Iterable[str]) -> Features:
    given = frozenset(names)
    return given.union(*map(implied_by, given))


def with_kinds(names: Iterable[str]) -> Features:
    given = frozenset(names)
    return given.union(*map(kinds_of, given))


def lacking(possible: Iterable[str]) -> Features:
    """The features that are not among these, nor implied by them. The categorical ones are left out."""
    return frozenset(VOCABULARY) - CATEGORICAL - with_implied(possible)
