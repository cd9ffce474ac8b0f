"""The ops and the native APIs in words, as Markdown: for `xcheck spec` and for the manual."""

from collections.abc import Iterator

from xcheck.backends.catalogue import usable_dialects
from xcheck.backends.dialect import Api, Dialect, Rule
from xcheck.derived.catalogue import all_op_names, find_op
from xcheck.derived.op import DerivedOp
from xcheck.errors import unknown
from xcheck.programs.program import PROGRAM_OP, ProgramOp, line_of
from xcheck.programs.steps import KINDS, make_step
from xcheck.report.export.markdown import escaped, fenced
from xcheck.spec.conditions import Condition
from xcheck.spec.ops import DEFAULTS, Op, is_spec_file
from xcheck.spec.program import Attrs
from xcheck.spec.vocabulary import GROUPS

_ATTRIBUTES = {
    "axis": "The indexed axis of the data. `None`, where allowed, addresses the flattened data.",
    "batch_dims": "How many leading axes the data and the indices walk together: the length of `*n`.",
    "index_axis": "The axis of the indices that holds the tuples: `-1`, or `0` as in `indices[:,*n,*y]`.",
    "mode": "`raise`: [-n, n) is valid, and a negative index counts from the end. `clip`: clamp to [0, n-1], so -1 "
    "gives 0. `wrap`: floor-mod. `fill`: as `raise`, but an outside write is dropped, and an outside read gives NaN, "
    "the signed minimum, the unsigned maximum or True.",
    "reduce": "`assign`, `add`, `mul`, `max`, `min` or `mean`.",
    "include_self": "Whether the data's own element takes part in the reduction of a cell that is written to.",
    "index_fit": "Off the indexed axis, the indices match the data (`exact`), may be shorter so that its leading "
    "`corner` is used, or `broadcast` with it. A scatter's data is never expanded.",
    "updates_fit": "The updates match what is written (`exact`), may be longer so that their leading `corner` is "
    "used, or `broadcast` to it, as a scalar too.",
    "alpha": "What the updates of a sum are multiplied by: 1, -1, 3 or 0.5. Any scatter may have it.",
    "key": "What stands between the brackets, as text. A name in it is an operand: indices, or a mask.",
    "access": "`read` is `data[key]`, `write` is `data[key] = updates`, and `fill` is the same with a Python number. "
    "`iadd` is `data[key] += updates`, which adds only one of several duplicates. `accumulate` adds each.",
    "order": "In `numpy`, an integer beside an array counts as an array. With `integers_first`, the integers are "
    "applied before the rest of the key.",
    "padding_idx": "A row of the table that gets no gradient, and that is left out of bags.",
    "padding": "What an index of the padding reads: the `row`, or `zeros`.",
    "sparse": "Whether the gradient of the table is asked for as a sparse tensor.",
    "boundaries": "How segments are given, and the name of that operand: `offsets` (from 0 to the number of items), "
    "`starts` (the same without the last), `lengths`, or `ids` (one for each item). With `rows`, each row of the "
    "indices is a bag.",
    "empty_segments": "What an empty segment gives: the reduction's `identity`, which for a mean is NaN, or `zero`.",
}
_NOTATION = (
    "In a formula, `j` is one axis and `*a` a run of any number of axes. `*indices[..., :]` is a tuple that addresses "
    "several axes. Data has rank 1 or more, and a scatter returns a new array."
)
_PROGRAMS = (
    "A program is a few of these steps. `i` holds indices, `m` is a mask and `c` a number. A name that ends in `_` "
    "writes to `x` in place. `reduce` is `assign`, `add`, `max` or `min`."
)
_SHOWN: dict[str, Attrs] = {
    **{name: {"key": ("key",)} for name, kind in KINDS.items() if "key" in kind.defaults},
    **{name: {"axis": 1} for name, kind in KINDS.items() if "axis" in kind.defaults},
    **{name: {"axis": 1, "reduce": "add"} for name in ("scatter", "put_along_axis")},
    "index_put": {"reduce": "add"},
    "reshape": {"shape": ("x.shape[0]", "-1")},
    "expand": {"shape": ("2", "3")},
    "array": {"values": [1, 0]},
}


def explain(name: str | None) -> str:
    dialects = list(usable_dialects())
    if name is None:
        rows = [f"| `{key}` | `{DEFAULTS.get(key, '()')!r}` | {text} |" for key, text in _ATTRIBUTES.items()]
        table = "\n".join(["| Attribute | Default | Meaning |", "|---|---|---|", *rows])
        return "\n\n".join(["# The ops", _NOTATION, table, *map(explain, all_op_names())])
    if name == PROGRAM_OP.name:
        return program_text(dialects)
    if name in all_op_names() or is_spec_file(name):
        return op_text(find_op(name), dialects)
    if name == "features":
        return vocabulary_text()
    # A dialect that extends another repeats its APIs.
    if sections := [api_text(one, api) for one in dialects if not one.file.extends for api in one.find(name)]:
        return "\n\n".join(sections)
    raise unknown("op or API", name, [*all_op_names(), *(api for dialect in dialects for api in dialect.apis)])


def _formula(op: Op | DerivedOp) -> str:
    return op.formula.text if isinstance(op, Op) else op.description.formula


def _examples(op: Op | DerivedOp) -> Iterator[tuple[list[str], Attrs, object]]:
    """The operands, the attributes and the result of each."""
    if isinstance(op, Op):
        for one in op.examples:
            yield (
                [str(value) for value in (one.data, one.indices, one.updates) if value is not None],
                one.attrs,
                one.out,
            )
        return
    for example in op.description.examples:
        fields = dict(example.case)
        attrs, others = fields.pop("attrs", {}), fields.pop("operands", {})
        yield [f"{name}={value}" for name, value in (fields | others).items()], attrs, example.out


def op_text(op: Op | DerivedOp, dialects: list[Dialect]) -> str:
    may_be_flat = isinstance(op, Op) and op.flat
    attributes = [
        f"`{name}={op.default(name)!r}`" + (" (or `None`)" if name == "axis" and may_be_flat else "")
        for name in op.attributes
    ]
    examples = []
    for operands, attrs, out in _examples(op):
        arguments = ", ".join([*operands, *(f"{name}={value!r}" for name, value in attrs.items())])
        examples.append(f"{op.name}({arguments})\n  = {out}")
    apis = [api for dialect in dialects for api in dialect.apis.values() if dialect.op_of(api) == op and not api.like]
    parts = [
        f"## {op.name}",
        fenced(_formula(op)),
        escaped(op.meaning if isinstance(op, Op) else op.description.meaning),
        f"Attributes, with their defaults: {', '.join(attributes)}." if attributes else "",
        fenced("\n".join(examples)) if examples else "",
        f"Native APIs: {', '.join(dict.fromkeys(f'`{api.name}`' for api in apis))}." if apis else "",
    ]
    return "\n\n".join(filter(None, parts))


def program_text(dialects: list[Dialect]) -> str:
    lines = [
        line_of(make_step(kind.name, "out", *kind.parameters, **_SHOWN.get(kind.name, {}))) for kind in KINDS.values()
    ]
    apis = [api.name for one in dialects for api in one.apis.values() if api.op == PROGRAM_OP.name and not api.like]
    names = ", ".join(dict.fromkeys(f"`{name}`" for name in apis))
    return "\n\n".join([f"## {PROGRAM_OP.name}", fenced("\n".join(lines)), _PROGRAMS, f"Native APIs: {names}."])


def _steps_text(dialect: Dialect, api: Api) -> str:
    """As the dialect's own release spells them, in the API's first mode."""
    language = dialect.language(dialect.file.version, "cpu", (api.modes or list(dialect.file.pace))[0])
    return "\n".join(f"{variant}: {text}" for variant, text in language.templates.items())


def api_text(dialect: Dialect, api: Api) -> str:
    op, variants = dialect.op_of(api), dialect.variants_of(api)
    values = {name: list(dict.fromkeys(str(variant[name]) for variant in variants)) for name in variants[0]}
    facts = {
        "attributes": "; ".join(
            f"{name}={' or '.join(them)}"
            for name, them in values.items()
            if them != [str(op.default(name))] or name in ("axis", "batch_dims")
        ),
        "promised dtypes": ", ".join(api.dtypes or []),
        "promised index dtypes": ", ".join(api.index_dtypes or []),
        "index ranks": ", ".join(map(str, api.index_ranks or [])),
        "data": "" if api.data is None else f"none is passed; it counts as {api.data}",
        "releases": api.versions,
        "other overloads": ", ".join(other.name for other in dialect.apis.values() if other.like == api.name),
        "source": api.source,
    }
    lines = [f"- {label}: {escaped(text)}" for label, text in facts.items() if text]
    departures = [f"- {escaped(_rule_text(rule))}" for rule in dialect.rules_of(api)]
    formula = _steps_text(dialect, api) if isinstance(op, ProgramOp) else _formula(op)
    parts = [f"## {escaped(api.name)} is {op.name}", fenced(formula), "\n".join(lines)]
    return "\n\n".join([*parts, *(["Departures from the spec:", "\n".join(departures)] if departures else [])])


def _rule_text(rule: Rule) -> str:
    effects = [
        rule.then,
        rule.negative and f"a negative index {rule.negative}",
        rule.outside and f"an out-of-bounds index {rule.outside}",
    ]
    scope = " ".join([*(rule.devices or []), *(rule.modes or []), rule.versions]).strip()
    condition = Condition.parse(rule.when).in_words() + (f" ({scope})" if scope else "")
    return f"With {condition}: {', '.join(filter(None, [*effects, *rule.allow]))}. Source: {rule.source}."


def vocabulary_text() -> str:
    parts = [
        "# Features",
        "A feature is a named property of a case. Coverage, `without=`, dialect rules, triggers and baselines use "
        "these names. In a list of them all must hold; `a|b` and `reduce=max|min` mean either.",
    ]
    for group, features in GROUPS.items():
        if all(name == feature.words for name, feature in features.items()):
            body = ", ".join(f"`{name}`" for name in features)
        else:
            rows = (
                f"| `{name}` | {feature.words} | {f'`{feature.implies}`' if feature.implies else ''} |"
                for name, feature in features.items()
            )
            body = "\n".join(["| Feature | A case with | Implies |", "|---|---|---|", *rows])
        parts.append(f"## {group.capitalize()}\n\n{body}")
    return "\n\n".join(parts)
