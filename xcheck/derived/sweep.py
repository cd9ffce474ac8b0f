"""The combinations of features that a derived op meets on every seed. The seed picks their order, shapes and values."""

from collections.abc import Callable, Iterator
from itertools import product

from xcheck.derived.cases import measure
from xcheck.derived.drawing import draw_batch
from xcheck.derived.op import DerivedOp
from xcheck.generate.recipe import Recipe, settle
from xcheck.generate.space import Domain
from xcheck.generate.sweep import VECTOR_WIDTH
from xcheck.oracle.values import is_defined
from xcheck.spec.case import PARTS, VIEWS, Batch
from xcheck.spec.dtypes import DTYPES
from xcheck.spec.ops import CHOICES
from xcheck.spec.rng import Rng
from xcheck.spec.vocabulary import CATEGORICAL, INCIDENTAL, Features, with_implied

_PLAIN_FORMS = 3  # how many of an op's forms meet each dtype
_SHORT_REACH = ("index_dtype=int8 size>=128", "index_dtype=uint8 size>=256")  # too long for the index dtype
_ATTEMPTS = 4  # a recipe only aims
_CORNER_CASES, _TRIES_OF_A_NUMBER = 8, 4


def aims(op: DerivedOp, domain: Domain) -> list[str]:
    """Each is some features, with spaces between."""

    def each(category: str) -> list[str]:
        return [f"{category}={value}" for value in domain.categories.get(category, [])] or [""]

    backward = "backward" if domain.derivatives else ""
    alone = [f"only_{name}_gradient" for name in domain.differentiable if backward and len(domain.differentiable) > 1]
    views = [f"{part}_{view} rank>=2" for part in PARTS for view in VIEWS]
    data_views = [one for one in views if one.startswith("data")]
    edges = ["", *op.edges, "empty_data", "empty_indices", "all_false_mask", *alone, *data_views]
    as_number = [one for one in each("access") if one == "access=fill"]
    plain = op.forms[:_PLAIN_FORMS]
    groups = [
        product(op.forms, each("reduce"), dict.fromkeys(edges), [backward]),
        product(op.forms, each("access"), ["", "duplicate_index", "full_width"]),
        product(op.forms, each("reduce"), (*domain.derivatives[1:], "")),
        product(plain, each("reduce"), each("access"), each("dtype"), ["full_width"], [backward]),
        product(
            plain[:1], as_number, each("dtype"), ["negative_zero", "subnormal", *["full_width"] * _TRIES_OF_A_NUMBER]
        ),
        product(op.forms[: 2 * _PLAIN_FORMS], each("reduce"), [one for one in views if one not in edges], [backward]),
        product(plain, each("access"), data_views),  # for a gradient, an in-place API is given a copy
        product(plain, each("index_dtype"), [backward]),
        product(_SHORT_REACH, each("sparse"), [backward], [""] * _CORNER_CASES),
        product(op.pairs, [backward]),
        product(op.corners, [backward], [""] * _CORNER_CASES),
    ]
    return [" ".join(aim) for group in groups for aim in group]


def sweep(op: DerivedOp, domain: Domain, is_wanted: Callable[[Features], bool], rng: Rng) -> Iterator[Batch]:
    """One case for each aim that can be met. `is_wanted` saves the drawing of those that would not be run."""
    in_turn, own_features = aims(op, domain), frozenset([*op.rates, *op.features])
    rng.shuffle(in_turn)
    for aim in in_turn:
        for _ in range(_ATTEMPTS):
            if (recipe := aimed_recipe(op, domain, aim, rng)) is None or not is_wanted(recipe.intended):
                break
            batch = draw_batch(op, domain, recipe, 1, rng)
            if batch is not None and own_features.intersection(aim.split()) <= measure(batch)[0]:
                yield batch
                break


def aimed_recipe(op: DerivedOp, domain: Domain, aim: str, rng: Rng) -> Recipe | None:
    """For cases with these features and as few others as may be. None if the API cannot be given any."""
    features = frozenset(aim.split())
    settings = dict(name.split("=") for name in features & CATEGORICAL)
    dtype, index_dtype = (settings.get(key, domain.categories[key][0]) for key in ("dtype", "index_dtype"))
    variants = [
        variant
        for variant in domain.variants
        if all(str(variant[name]) == value for name, value in settings.items() if name in CHOICES)
        and is_defined(variant, DTYPES[dtype])
    ]
    if dtype not in domain.categories["dtype"] or index_dtype not in domain.categories["index_dtype"]:
        return None
    on = with_implied(features - CATEGORICAL)
    if not variants or not on.isdisjoint(domain.never):
        return None
    on = settle(on | domain.always, domain.never, rng)
    off = domain.never | (frozenset(op.rates) - INCIDENTAL) | {"length_one", "rank>=5"}
    row_length = VECTOR_WIDTH if "view" in on and rng.chance(0.3) else None
    return Recipe(
        rng.choice(variants), dtype, index_dtype, on, off - on - {"duplicate_index"}, 4, row_length=row_length
    )
