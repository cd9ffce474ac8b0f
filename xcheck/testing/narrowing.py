"""`where=`, `without=` and their kin, as an entry in a dialect."""

import operator
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, cast, get_args

import msgspec

from xcheck.backends.catalogue import usable_dialects
from xcheck.backends.dialect import FLAT, Api, Dialect, Rule
from xcheck.derived.op import DerivedOp
from xcheck.errors import UsageError, unknown
from xcheck.generate.invalid import INVALID_FEATURES
from xcheck.generate.sizes import NamedShapes
from xcheck.generate.space import ANY, variants_of
from xcheck.oracle.comparison import Allowance
from xcheck.oracle.flow import Behaviour
from xcheck.spec.conditions import Condition
from xcheck.spec.dtypes import named_dtypes
from xcheck.spec.ops import CHOICES, DEFAULTS, Op
from xcheck.spec.program import Attrs
from xcheck.spec.vocabulary import Features, in_order, kinds_of, with_kinds

CALL = "function_under_test"
_SOURCE = "the arguments of xcheck.check"
_MOST_RANK = 8


def listed(values: Any) -> list[Any]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def find_api(name: str) -> tuple[Dialect, Api]:
    dialects = usable_dialects()
    found = [(dialect, api) for dialect in dialects for api in dialect.find(name)]
    found = [(dialect, api) for dialect, api in found if isinstance(dialect.op_of(api), Op)] or found
    found = [(dialect, api) for dialect, api in found if api.name == name][:1] or found
    if len(found) > 1:
        raise UsageError(f"like={name!r} could be any of: {', '.join(dict.fromkeys(api.name for _, api in found))}")
    if not found:
        raise unknown("API", name, [api for dialect in dialects for api in dialect.apis])
    return found[0]


@dataclass(frozen=True)
class Limits:
    """The options of a check that say what its function is given, be it held to an op or to a reference."""

    where: Mapping[str, Any]
    without: Iterable[str]
    requires: Iterable[str]
    sizes: Mapping[str, Any]
    gradients: bool | list[str] | None

    @property
    def forbidden(self) -> Features:
        return frozenset[str]().union(*Condition.parse(map(str, listed(self.without))).terms)

    @property
    def required(self) -> Condition:
        return Condition.parse(map(str, listed(self.requires)))

    def differentiated(self, operands: list[str]) -> tuple[str, ...]:
        """Of those that can be."""
        if isinstance(self.gradients, bool | None):
            return () if self.gradients is False else tuple(operands)
        for name in self.gradients:
            if name not in operands:
                raise unknown("operand with a gradient", name, operands)
        return tuple(name for name in operands if name in self.gradients)

    def pinned_sizes(self, named: NamedShapes) -> tuple[tuple[str, str], ...]:
        return tuple((name, str(choices[0])) for name, choices in sorted(named.listed.items()) if len(choices) == 1)


@dataclass(frozen=True)
class Narrowing:
    op: Op | DerivedOp
    varied: Collection[str]  # the attributes that the function names
    where: Mapping[str, Any]
    without: Iterable[str] = ()
    like: tuple[Dialect, Api] | None = None
    allow: Iterable[str] = ()
    outside: str | None = None
    negative: str | None = None

    def dialect(self, base: Dialect, name: str, **fields: Any) -> Dialect:
        """`base`, with the one API `name`. `fields` are set in its entry."""
        if not isinstance(self.where, Mapping):
            raise UsageError(f"where must be a dict, not {self.where!r}")
        for key, values in self.where.items():
            if key not in (keys := (*self.op.attributes, "dtype", "index_dtype", "rank", "index_rank")):
                raise unknown(f"key of where for {self.op.name}", key, keys)
            if not listed(values):
                raise UsageError(f"where[{key!r}] is empty, which leaves no case")
        api = self.like[1] if self.like else Api(name="", call="", op="", source=f"the spec of {self.op.name}")
        tables = [
            {key: FLAT if (key, value) == ("axis", None) else value for key, value in variant.items()}
            for variant in self._variants()
        ]
        fields |= {"name": name, "call": CALL, "op": self.op.reference, "attrs": tables, "like": None}
        fields |= {"versions": "", "devices": None, "modes": None, "empty_tuples": "none"}
        fields["insists"] = [key for key in ("dtype", "index_dtype") if key in self.where]
        fields |= {f"{key}s": None for key in fields["insists"]}
        fields |= {f"{key}s": self._ranks(key) for key in ("rank", "index_rank") if key in self.where}
        api = msgspec.structs.replace(api, **fields)
        dtypes = {f"{key}s": self._dtypes(key, base) for key in ("dtype", "index_dtype")}
        # What a compiler does to every function, it does to this one too.
        of_compiler = [rule for rule in base.file.rules if rule.apis == ("*",) and rule.modes == ["compiled"]]
        file = msgspec.structs.replace(base.file, rules=[*of_compiler, *self._rules()], **dtypes)
        return replace(base, file=file, apis={name: api})

    def _variants(self) -> list[Attrs]:
        op = self.op
        given = {
            key: [op.checked(key, one) for one in listed(self.where[key])] for key in op.attributes if key in self.where
        }
        for key, values in given.items():
            if key not in self.varied and len(set(values)) > 1:
                raise UsageError(f"where[{key!r}] has several values, but the function has no parameter {key!r}")
        if self.like is None:
            free = {key: list(CHOICES.get(key, [ANY])) for key in self.varied}
            variants = variants_of(op, free | given)
        else:
            variants = self._like_variants(self.like[0].variants_of(self.like[1]), given)
        if not variants:
            raise UsageError(f"where={dict(self.where)!r} leaves no case")
        return variants

    def _like_variants(self, theirs: list[Attrs], given: dict[str, list[Any]]) -> list[Attrs]:
        """The API's variants, narrowed. An attribute that the function does not name keeps the API's default."""
        variants = []
        for variant in theirs:
            choices = {
                key: [one for one in given[key] if one == value or (value == ANY and one is not None)]
                if key in given
                else [DEFAULTS[key] if value == ANY and key not in self.varied else value]
                for key, value in variant.items()
                if key in self.op.attributes
            }
            variants += variants_of(self.op, choices)
        pinned = [key for key in self.op.attributes if key not in self.varied]
        return [variant for variant in variants if all(variant[key] == variants[0][key] for key in pinned)]

    def _ranks(self, key: str) -> list[int]:
        lowest = int(key == "rank")
        for rank in listed(self.where[key]):
            if not hasattr(rank, "__index__") or not lowest <= rank <= _MOST_RANK:
                raise UsageError(f"where[{key!r}] must hold integers from {lowest} to {_MOST_RANK}, not {rank!r}")
        return sorted(set(map(operator.index, listed(self.where[key]))))

    def _dtypes(self, key: str, base: Dialect) -> list[str]:
        held: list[str] = getattr(base.file, f"{key}s")
        float8 = base.file.float8 * (key == "dtype")
        return named_dtypes(listed(self.where.get(key, held)), [*held, *float8], f"{key} for {base.name}")

    def _rules(self) -> list[Rule]:
        rules = []
        if self.like:
            rules = [
                msgspec.structs.replace(rule, apis=("*",), excluding=()) for rule in self.like[0].rules_of(self.like[1])
            ]
        without = [str(name) for name in listed(self.without)]
        without += _unchecked_invalid(rules)
        if "negative_index" in without:  # whoever says that expects no negative number at all
            without.append("index_before_start")
        for name in without:
            Condition.parse([name])
            rules.append(Rule(source=_SOURCE, when=[name], then="inexpressible"))
        for allowance in listed(self.allow):
            if allowance not in get_args(Allowance):
                raise unknown("allowance", allowance, get_args(Allowance))
            rules.append(Rule(source=_SOURCE, allow=[allowance]))
        if self.negative is not None:
            if self.negative not in get_args(Behaviour):
                raise unknown("value of negative", self.negative, get_args(Behaviour))
            # This says what a negative index does, whatever the model's docs say.
            rules = [rule for rule in rules if "negative_index" not in rule.when or rule.source == _SOURCE]
            rules.append(Rule(source=f"negative={self.negative!r}", negative=cast(Behaviour, self.negative)))
        if self.outside is not None:
            if self.outside not in ("raises", *get_args(Behaviour)):
                raise unknown("value of outside", self.outside, ("raises", *get_args(Behaviour)))
            effect: dict[str, Any] = {"then" if self.outside == "raises" else "outside": self.outside}
            rules.append(Rule(source=f"outside={self.outside!r}", when=["mode=raise", "outside_index"], **effect))
        return rules


def _unchecked_invalid(rules: list[Rule]) -> list[str]:
    """A kernel is seldom meant to check shapes. So it gets only the invalid ones that its model is to refuse."""
    terms = [term for rule in rules if rule.then == "raises" for term in Condition.parse(rule.when).terms]
    refused = with_kinds(INVALID_FEATURES & frozenset[str]().union(*terms))
    return [name for name in in_order(INVALID_FEATURES - refused) if refused.isdisjoint(kinds_of(name))]
