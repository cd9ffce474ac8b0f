import click

from xcheck.cli import options


@click.command("spec")
@click.argument("name", required=False)
@click.option("--markdown", is_flag=True, help="Print Markdown source.")
def command(name: str | None, markdown: bool) -> None:
    """Explain the ops, one op, a native API, a spec file, or `features`."""
    from rich.markdown import Markdown

    from xcheck.report.spec_text import explain
    from xcheck.report.terminal import show

    if markdown:
        click.echo(explain(name))
    else:
        show(options.console(), Markdown(explain(name)))
