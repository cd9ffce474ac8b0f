"""The ops and the native APIs in words, as Markdown: for `xcheck spec` and for the manual."""

from xcheck.backends.dialect import Api, Dialect, Rule
from xcheck.report.markdown import escaped, fenced
from xcheck.spec.conditions import Condition
from xcheck.spec.ops import CHOICES, DEFAULTS, Op
from xcheck.spec.vocabulary import GROUPS


def op_text(op: Op, dialects: list[Dialect]) -> str:
    attributes = [
        f"`{name}={DEFAULTS[name]!r}`" + (" (or `None`)" if name == "axis" and op.flat else "")
        for name in op.attributes
    ]
    examples = []
    for example in op.examples:
        operands = [str(value) for value in (example.data, example.indices, example.updates) if value is not None]
        arguments = ", ".join([*operands, *(f"{name}={value!r}" for name, value in example.attrs.items())])
        examples.append(f"{op.name}({arguments})\n  = {example.out}")
    apis = [api for dialect in dialects for api in dialect.apis.values() if dialect.op_of(api) == op and not api.like]
    parts = [
        f"## {op.name}",
        fenced(op.formula.text, "python"),
        escaped(op.meaning),
        f"Attributes, with their defaults: {', '.join(attributes)}.",
        fenced("\n".join(examples)) if examples else "",
        f"Native APIs: {', '.join(dict.fromkeys(f'`{api.name}`' for api in apis))}." if apis else "",
    ]
    return "\n\n".join(filter(None, parts))


def api_text(dialect: Dialect, api: Api) -> str:
    op, variants = dialect.op_of(api), dialect.variants_of(api)
    values = {name: list(dict.fromkeys(str(variant[name]) for variant in variants)) for name in op.attributes}
    facts = {
        "attributes": "; ".join(
            f"{name}={' or '.join(them)}"
            for name, them in values.items()
            if them != [str(DEFAULTS[name])] or name not in CHOICES
        ),
        "promised dtypes": ", ".join(api.dtypes or []),
        "promised index dtypes": ", ".join(api.index_dtypes or []),
        "index ranks": ", ".join(map(str, api.index_ranks or [])),
        "data": "" if api.data is None else f"none is passed; it counts as {api.data}",
        "releases": api.versions,
        "other forms": ", ".join(other.name for other in dialect.apis.values() if other.like == api.name),
        "source": api.source,
    }
    lines = [f"- {label}: {escaped(text)}" for label, text in facts.items() if text]
    departures = [f"- {escaped(_rule_text(rule))}" for rule in dialect.rules_of(api)]
    parts = [f"## {escaped(api.name)} is {op.name}", fenced(op.formula.text, "python"), "\n".join(lines)]
    return "\n\n".join([*parts, *(["Departures from the spec:", "\n".join(departures)] if departures else [])])


def _rule_text(rule: Rule) -> str:
    effects = [
        rule.then,
        rule.negative and f"a negative index {rule.negative}",
        rule.outside and f"an outside index {rule.outside}",
    ]
    scope = " ".join([*(rule.devices or []), *(rule.modes or []), rule.versions]).strip()
    condition = Condition.parse(rule.when).in_words() + (f" ({scope})" if scope else "")
    return f"With {condition}: {', '.join(filter(None, [*effects, *rule.allow]))}. Source: {rule.source}."


def vocabulary_text() -> str:
    parts = []
    for group, features in GROUPS.items():
        if all(name == feature.words for name, feature in features.items()):
            body = ", ".join(f"`{name}`" for name in features)
        else:
            rows = (
                f"| `{name}` | {feature.words} | {f'`{feature.implies}`' if feature.implies else ''} |"
                for name, feature in features.items()
            )
            body = "\n".join(["| Feature | A case with | Implies |", "|---|---|---|", *rows])
        parts.append(f"## Features: {group}\n\n{body}")
    return "\n\n".join(parts)
