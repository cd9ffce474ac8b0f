"""`xcheck bisect`."""

import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from xcheck.backends.loading import load_dialect
from xcheck.cli import options
from xcheck.derived.any_case import load_case
from xcheck.errors import UsageError, XcheckError
from xcheck.history.bisect import Edge, Outcome, Trials, find_edge
from xcheck.history.releases import list_releases
from xcheck.report.finding_text import finding_title
from xcheck.report.folder import folder_of, read_report
from xcheck.report.terminal.console import show_wrapped
from xcheck.report.terminal.progress import LiveProgress
from xcheck.report.text import plural
from xcheck.results.events import Installing
from xcheck.results.identity import findings_named
from xcheck.results.schema import Finding
from xcheck.spec.files import blaming

_STYLES = {"fails": "red", "passes": "green", "skipped": "dim"}
_LONGEST_DETAIL = 300


@click.command("bisect")
@click.argument("folder", type=options.PATH, metavar="DIR")
@click.argument("identity", metavar="ID")
@click.option("--find", type=click.Choice(["fix", "origin", "both"]), default="both", help="[default: both]")
@click.option("--from", "oldest", metavar="VERSION", help="The oldest release to try.")
@click.option("--to", "newest", metavar="VERSION", help="The newest release to try.")
@click.option("--release", "named", multiple=True, metavar="VERSION", help="Try only these. May be repeated.")
@click.option("--pre", is_flag=True, help="Try pre-releases too.")
@click.option("--keep", is_flag=True, help="Keep the environments that are installed on the way.")
@options.imports
def command(folder: Path, identity: str, **asked: Any) -> None:
    """Find the release that brought a finding, and the one that fixed it."""

    BisectCommand(folder, identity, **asked).run()


@dataclass
class BisectCommand:
    folder: Path
    identity: str
    find: str
    oldest: str | None
    newest: str | None
    named: tuple[str, ...]
    pre: bool
    keep: bool
    imports: tuple[str, ...]

    def __post_init__(self) -> None:
        self.finding = _one_finding(self.folder, self.identity)
        self.start = _version("the finding's version", self.finding.version)
        self.console = options.console()
        self.outcomes: list[Outcome] = []

    def run(self) -> None:
        finding, start = self.finding, self.start
        releases = self._releases()
        sides = {
            "fix": [release for release in releases if release > start],
            "origin": [release for release in releases if release < start][::-1],
        }
        if not any(sides.values()):
            raise UsageError(f"there is no other release of {finding.backend} than {start} to try")
        show_wrapped(self.console, "", f"{finding_title(finding)} · {finding.when}", "bold", hang=2)
        try:
            if self._attempt(start).state == "passes":
                raise XcheckError(
                    f"the case of {finding.id} passes on the release {start}, so the bug needs the build or the "
                    "--import that it was found with"
                )
            edges = {
                side: find_edge(start, sides[side], self._attempt) for side in sides if self.find in (side, "both")
            }
        finally:
            self._say_disk_use()
        if all(outcome.state == "skipped" for outcome in self.outcomes[1:]):
            raise XcheckError("none of the other releases could tell")
        for side, edge in reversed(edges.items()):
            show_wrapped(self.console, "", _conclusion(finding.backend, side, edge, bool(sides[side])), "bold")

    def _releases(self) -> list[Version]:
        dialect, device = load_dialect(self.finding.backend), self.finding.device
        if not any(install.applies(None, device) for install in dialect.file.installs):
            raise UsageError(f"xcheck cannot install releases of {dialect.name}. Try builds with `xcheck replay -b`.")
        oldest = _version("--from", self.oldest) if self.oldest else None
        newest = _version("--to", self.newest) if self.newest else None
        if not (oldest or self.start) <= self.start <= (newest or self.start):
            raise UsageError(f"--from and --to must take in {self.start}, the release that the finding is on")
        oldest, newest = self.start if self.find == "fix" else oldest, self.start if self.find == "origin" else newest
        bounds = SpecifierSet(",".join(f"{sign}{one}" for sign, one in ((">=", oldest), ("<=", newest)) if one))
        if self.named:
            return sorted(bounds.filter({_version("--release", text) for text in self.named}, prereleases=True))
        with LiveProgress(options.console(stderr=True)) as progress:
            progress(Installing(dialect.name, "listing the releases"))
            return list_releases(dialect, device, bounds, self.pre)

    def _attempt(self, release: Version) -> Outcome:
        with LiveProgress(options.console(stderr=True)) as progress:
            outcome = Trials(self.finding, folder_of(self.folder), self.imports, self.keep, progress).attempt(release)
        self.outcomes.append(outcome)
        detail = textwrap.shorten(outcome.detail, _LONGEST_DETAIL, placeholder="...")
        show_wrapped(self.console, f"  {release!s:<10} {outcome.state:<8}", detail, _STYLES[outcome.state])
        return outcome

    def _say_disk_use(self) -> None:
        if installed := [outcome for outcome in self.outcomes if outcome.installed_bytes]:
            sizes = [outcome.installed_bytes / 1e6 for outcome in installed]
            text = f"Installed {plural(len(sizes), 'environment')}"
            if self.keep:
                labels = " ".join(f"--remove {self.finding.backend}@{outcome.release}" for outcome in installed)
                text += f" of {sum(sizes):,.0f} MB in all. To delete: xcheck backends {labels}"
            else:
                text += f" of up to {max(sizes):,.0f} MB, and deleted each after its trial."
            show_wrapped(self.console, "", text, "dim")


def _one_finding(folder: Path, identity: str) -> Finding:
    findings = findings_named(read_report(folder), identity)
    identities = list(dict.fromkeys(finding.id for finding in findings))
    if not identity or len(identities) != 1:
        raise UsageError(f"{identity!r} does not name one finding. {folder} has: {', '.join(identities) or 'none'}.")
    with blaming(f"finding {identities[0]}"):  # before anything is installed for it
        load_case(findings[0].case, folder_of(folder))
        if findings[0].api not in load_dialect(findings[0].backend).apis:
            raise UsageError(f"{findings[0].api} is not an API of {findings[0].backend}")
    return findings[0]


def _version(what: str, text: str) -> Version:
    """A local build, such as 2.1.0+cpu, counts as its release."""
    try:
        return Version(Version(text).public)
    except InvalidVersion:
        raise UsageError(f"{what}: {text!r} is not a version number") from None


def _conclusion(name: str, side: str, edge: Edge, any_releases: bool) -> str:
    further = "newer" if side == "fix" else "older"
    unknown = ", ".join(map(str, sorted(edge.unknown)))
    if not any_releases:
        return f"There is no {further} release of {name} to try."
    if edge.passes is None:
        text = f"Not fixed as of {name} {edge.fails}." if side == "fix" else f"Already there in {name} {edge.fails}."
        return f"{text} The {further} {unknown} could not tell." if unknown else text
    old, new = sorted([edge.fails, edge.passes])
    text = f"{'Fixed' if side == 'fix' else 'Came'} in {name} {f'{unknown} or ' if unknown else ''}{new}."
    return f"{text} {old} {'fails' if side == 'fix' else 'passes'}."
