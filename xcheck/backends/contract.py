"""What one API promises, on one release, device and mode, for any given input."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, cast, get_args

from xcheck.backends.dialect import Api, Dialect, Mode, Rule
from xcheck.derived.drawing import impossible_features, parts_of
from xcheck.generate.space import Domain, Space
from xcheck.oracle.comparison import Allowances
from xcheck.oracle.flow import MODE_READINGS, Behaviour, Reading
from xcheck.programs.answer import PROGRAM_FEATURES
from xcheck.programs.parsing import PROGRAM_DTYPES
from xcheck.programs.program import ProgramOp
from xcheck.spec.case import DERIVATIVES, PARTS, VIEWS
from xcheck.spec.conditions import Condition
from xcheck.spec.ops import Op
from xcheck.spec.probe import BEFORE_START, NEGATIVE, PAST_END, RAISES
from xcheck.spec.vocabulary import CATEGORICAL, GROUPS, HUGE, Features, lacking, with_kinds

Status: TypeAlias = Literal["defined", "must_raise", "invalid", "unspecified", "unsupported", "not_run"]

_DERIVATIVE_HOOKS = {"backward": "vjp", "second_backward": "vjp", "forward_mode": "jvp", "second_order": "second_order"}
_OPTIONAL_PHASES = frozenset(["forward_mode", "second_order"])
_DERIVATIVE_FEATURES = with_kinds(["derivative"])
_INDEX_FEATURES = with_kinds(["negative_index", "outside_index"])
_BUILT_IN_FEATURES = _INDEX_FEATURES | {"invalid", "empty_axis", "nothing_moved"} | {f"mode={m}" for m in MODE_READINGS}
_NOT_OF_FORMULAS = frozenset(
    [name for group in ("keys", "masks", "embeddings and segments", "programs", "vmap") for name in GROUPS[group]]
    + ["only_weights_gradient", "mask_view", "weights_view", "invalid_key", "invalid_boundaries", "mask_mismatch"]
    + ["large_value", *HUGE]
)
_WEIGHTS = {"float32": 2.5, "float64": 1.2, "float16": 0.8, "bfloat16": 0.8, "int64": 0.8, "int32": 0.8}
_WEIGHTS_FOR_GRADIENTS = {
    "float32": 6.0,
    "float64": 2.0,
    "float16": 1.5,
    "bfloat16": 1.5,
    "complex64": 1.0,
    "int32": 1.0,
}
_WEIGHTS_FOR_PROGRAMS = {"float32": 12.0}
_INDEX_WEIGHTS = {"int64": 5.0, "int32": 3.0}
_LEFT_OPEN = [
    Rule(source=reason, when=["access=iadd", "duplicate_index", *features], then="inexpressible")
    for reason, features in (
        ("one sum wins, and the result need not tell which", ["derivative"]),
        ("a complex sum with a term that is not finite", ["dtype=complex64|complex128", "non_finite"]),
    )
]
_NEVER_HUGE = Rule(
    source="a huge case differs from a small one only in where its rows lie",
    when=["offset>=2^31", "negative_index|outside_index|empty|view|derivative|invalid|padding_set"],
    then="inexpressible",
)
_RARE_WEIGHT, _UNPROMISED_SHARE = 0.6, 0.5


@dataclass(frozen=True)
class Ruling:
    """What passes for one input."""

    status: Status
    source: str = ""
    reading: Reading = MODE_READINGS["raise"]
    allow: Allowances = frozenset()
    may_refuse: frozenset[str] = _OPTIONAL_PHASES  # the phases in which an error is acceptable
    about: Condition | None = None  # the inputs for which the same refusal is to be expected

    @property
    def has_answer(self) -> bool:
        """Whether a result can be compared with anything."""
        return self.status not in ("must_raise", "invalid", "not_run")


NOT_RUN = Ruling("not_run")


class Contract:
    def __init__(self, dialect: Dialect, api: Api, version: str, hooks: Collection[str], device: str, mode: Mode):
        self.api = api
        self.domain = _domain(dialect, api, hooks)
        self.pace = dialect.pace_of(api, mode)
        self.requires = Condition.parse(api.requires)
        modes: tuple[Mode, ...] = (mode, "eager") if mode == "vmap" else (mode,)  # vmap stands for an eager loop
        rules = [rule for rule in dialect.rules_of(api) if any(rule.applies(version, device, one) for one in modes)]
        rules += [*_LEFT_OPEN, _NEVER_HUGE]
        for category, promised in (("index_dtype", api.index_dtypes), ("dtype", api.dtypes)):
            rules += [
                Rule(source=api.source, when=[f"{category}={name}"], then="unsupported")
                for name in self.domain.categories[category]
                if promised is not None and name not in promised
            ]
        self.rules = [(Condition.parse(rule.when), rule) for rule in rules]
        self._relevant = _BUILT_IN_FEATURES.union(
            *self.requires.terms, *(term for condition, _ in self.rules for term in condition.terms)
        )
        self._behaviours: dict[str, str] = {}
        self._rulings: dict[Features, Ruling] = {}

    @property
    def space(self) -> Space:
        """For an op that a formula defines."""
        assert isinstance(self.domain, Space)
        return self.domain

    def learn(self, behaviours: dict[str, str]) -> None:
        """Take in what the probes saw. Where the docs are silent, gradients are held to that."""
        self._behaviours = behaviours
        self._rulings.clear()

    def rule_on(self, features: Features) -> Ruling:
        key = features & self._relevant
        if key not in self._rulings:
            self._rulings[key] = self._rule_on(key)
        return self._rulings[key]

    def expresses(self, features: Features) -> bool:
        return self.requires.holds(features) and not any(
            rule.then == "inexpressible" and condition.holds(features) for condition, rule in self.rules
        )

    def _rule_on(self, features: Features) -> Ruling:
        if not self.expresses(features):
            return NOT_RUN
        rules = [(condition, rule) for condition, rule in self.rules if condition.holds(features)]
        mode = next((mode for mode in MODE_READINGS if f"mode={mode}" in features), "raise")
        reading, outside_defined = MODE_READINGS[mode], mode != "raise"
        for _, rule in rules:
            reading = Reading(rule.negative or reading.negative, rule.outside or reading.outside)
            outside_defined |= rule.outside is not None
        allow = frozenset(allowance for _, rule in rules for allowance in rule.allow)
        ruling = Ruling("defined", self.api.source, reading, allow)
        silent = [condition for condition, rule in rules if rule.then == "unspecified"]
        raises = [rule for _, rule in rules if rule.then == RAISES]
        bad_index = "outside_index" in features and not outside_defined
        if (
            ("empty_axis" in features and reading.outside in ("wraps", "clamps"))
            or ("empty_axis" in features and "outside_index" in features and mode != "fill" and not raises)
            or (
                "nothing_moved" in features
                and (bad_index or ((raises or silent) and not features.isdisjoint(_INDEX_FEATURES)))
            )
            or any(all(term.isdisjoint(_INDEX_FEATURES) for term in condition.terms) for condition in silent)
        ):
            return NOT_RUN
        # Where the dtype may be refused anyway, an error says nothing of the check that is promised.
        refusable = any(
            rule.then == "unsupported" and all(term <= CATEGORICAL for term in condition.terms)
            for condition, rule in rules
        )
        if raises and not silent and not refusable:
            return Ruling("must_raise", raises[0].source)
        if "invalid" in features:  # the docs do not rule it out, so only a crash is wrong
            return Ruling("invalid", self.api.source, may_refuse=frozenset(["forward", *DERIVATIVES]))
        if raises:
            return NOT_RUN
        for condition, rule in rules:
            if rule.then == "unsupported":
                only_derivatives = any(term <= _DERIVATIVE_FEATURES for term in condition.terms)
                phases = ruling.may_refuse.union(DERIVATIVES, () if only_derivatives else ["forward"])
                if phases != ruling.may_refuse:
                    ruling = replace(ruling, status="unsupported", may_refuse=phases, about=condition)
        return self._as_observed(ruling, features, silent, bad_index) if silent or bad_index else ruling

    def _as_observed(self, ruling: Ruling, features: Features, silent: list[Condition], bad_index: bool) -> Ruling:
        """An input that the docs are silent on is worth running only if the probes saw a behaviour with a name."""
        unspecified = frozenset[str]().union(*(term for condition in silent for term in condition.terms))
        reading = ruling.reading
        if "negative_index" in unspecified:
            seen = self._behaviours.get(NEGATIVE)
            # What refused the probes may still accept another input, and then it most likely wraps.
            if seen != RAISES and seen not in get_args(Behaviour):
                return NOT_RUN
            # An unchecked write just before the buffer looks like a dropped one. A far one would not.
            if seen == "drops" and self._behaviours.get(BEFORE_START) != seen:
                return NOT_RUN
            reading = reading._replace(negative=cast(Behaviour, "wraps" if seen == RAISES else seen))
        if "outside_index" in features and (bad_index or unspecified & _INDEX_FEATURES - {"negative_index"}):
            sides = {"index_past_end": PAST_END, "index_before_start": BEFORE_START}
            behaviours = {self._behaviours.get(topic) for side, topic in sides.items() if side in features}
            if len(behaviours) != 1 or not behaviours <= set(get_args(Behaviour)):
                return NOT_RUN
            reading = reading._replace(outside=cast(Behaviour, behaviours.pop()))
        about = ruling.about or (silent[0] if silent else Condition.parse(["outside_index"]))
        return Ruling("unspecified", ruling.source, reading, ruling.allow, ruling.may_refuse | {"forward"}, about)


def _domain(dialect: Dialect, api: Api, hooks: Collection[str]) -> Domain:
    op, file, variants = dialect.op_of(api), dialect.file, tuple(dialect.variants_of(api))
    if isinstance(op, ProgramOp):
        return _domain_of_programs(dialect, api, hooks)
    if isinstance(op, Op):
        values = ["data", "updates"][api.data is not None : 1 + op.scatters]
        impossible = _NOT_OF_FORMULAS | (frozenset() if op.scatters else {"updates_view", "updates_mismatch"})
    else:
        values = [part for part, role in parts_of(op, variants[0]).items() if role == "values"][::-1]
        impossible = impossible_features(op, variants)
    differentiable = tuple(name for name in values if api.gradients is None or name in api.gradients)
    derivatives = tuple(name for name in DERIVATIVES if differentiable and _DERIVATIVE_HOOKS[name] in hooks)
    never = impossible.union(f"{part}_{view}" for part in PARTS for view in VIEWS if view not in file.views)
    absent = {
        "view": not file.views,
        "data_expanded": api.in_place,
        "data_view": api.data is not None,
        "empty_tuple": api.empty_tuples == "none",
        "cotangent_view": not derivatives,
    }
    domain = Domain(
        variants=variants,
        dtypes=_weights(file.dtypes, api.dtypes, _WEIGHTS_FOR_GRADIENTS if derivatives else _WEIGHTS),
        index_dtypes=_weights(file.index_dtypes, api.index_dtypes, _INDEX_WEIGHTS),
        ranks=tuple(api.ranks),
        fixed_data=api.data,
        derivatives=derivatives,
        differentiable=differentiable,
        always=frozenset[str]().union(*Condition.parse(api.requires).terms),
        never=with_kinds(never.union(filter(absent.__getitem__, absent), _forbidden(dialect.rules_of(api)))),
        impossible=with_kinds(impossible),
    )
    if not isinstance(op, Op):
        return domain
    index_ranks = None if api.index_ranks is None else tuple(api.index_ranks)
    return Space(**vars(domain), op=op, index_ranks=index_ranks, empty_tuples=api.empty_tuples, named=dialect.named)


def _domain_of_programs(dialect: Dialect, api: Api, hooks: Collection[str]) -> Domain:
    dtypes = [name for name in api.dtypes or PROGRAM_DTYPES if name in dialect.file.dtypes]
    return Domain(
        variants=({},),
        dtypes=_weights(dtypes, None, _WEIGHTS_FOR_PROGRAMS),
        index_dtypes={"int64": 1},
        derivatives=("backward",) if "vjp" in hooks and api.gradients != [] else (),
        impossible=lacking(PROGRAM_FEATURES),
    )


def _forbidden(rules: list[Rule]) -> list[str]:
    """The features that make a case inexpressible all by themselves, wherever it runs."""
    everywhere = [rule for rule in rules if not (rule.versions or rule.devices or rule.modes)]
    conditions = [Condition.parse(rule.when) for rule in everywhere if rule.then == "inexpressible"]
    return [name for condition in conditions if len(condition.terms) == 1 for name in condition.terms[0]]


def _weights(held: list[str], promised: list[str] | None, common: dict[str, float]) -> dict[str, float]:
    shares = {name: 1 if promised is None or name in promised else _UNPROMISED_SHARE for name in held}
    return {name: common.get(name, _RARE_WEIGHT) * share for name, share in shares.items()}
