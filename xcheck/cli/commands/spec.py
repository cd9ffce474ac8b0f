import click

from xcheck.cli import options


@click.command("spec")
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """Explain the ops, one op, a native API, a spec file, or `features`."""
    from rich.markdown import Markdown

    from xcheck.backends.dialect import dialect_names, load_dialect
    from xcheck.errors import unknown
    from xcheck.report.spec_text import api_text, op_text, vocabulary_text
    from xcheck.spec.ops import load_op, op_names

    dialects = [load_dialect(one) for one in dialect_names()]
    if name is None or name in op_names() or name.endswith(".toml"):
        sections = [op_text(load_op(op), dialects) for op in ([name] if name else op_names())]
    elif name == "features":
        sections = [vocabulary_text()]
    else:
        sections = [api_text(dialect, api) for dialect in dialects for api in dialect.find(name)]
    if not sections:
        raise unknown("op or API", name, [*op_names(), *(api for dialect in dialects for api in dialect.apis)])
    options.console().print(Markdown("\n\n".join(sections)))
