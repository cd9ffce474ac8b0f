"""`[tool.xcheck]` in pyproject.toml: the defaults that the CLI and pytest share."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec

from xcheck.errors import UsageError, unknown
from xcheck.reading import parse_toml, read_text


class Config(msgspec.Struct, frozen=True):
    seed: int = 0
    time: Annotated[float, msgspec.Meta(gt=0)] | None = None
    cases: Annotated[int, msgspec.Meta(ge=1)] | None = None
    device: str = "cpu"
    mode: Literal["eager", "compiled", "vmap", "all"] = "eager"
    size: Literal["small", "large", "all", "huge"] = "all"
    baseline: str | None = None
    out: str | None = None  # the folder that gets a new report folder for each run
    strict: bool = False

    @property
    def root(self) -> Path:
        return Path(self.out or "reports")

    def overridden(self, **given: object) -> "Config":
        """With the options that were given on a command line. A budget there replaces either budget here."""
        changes = {name: value for name, value in given.items() if value is not None}
        if "time" in changes and "cases" in changes:
            raise UsageError("give a time or a number of cases, not both")
        if "time" in changes or "cases" in changes:
            changes = {"time": None, "cases": None} | changes
        try:
            return msgspec.convert(msgspec.structs.asdict(self) | changes, Config)
        except msgspec.ValidationError as error:
            raise UsageError(str(error)) from None


def load_config(start: Path) -> Config:
    """From the nearest pyproject.toml at or above `start`. Its paths are relative to that file."""
    path = next((one for folder in (start, *start.parents) if (one := folder / "pyproject.toml").is_file()), None)
    if path is None:
        return Config()
    try:
        tools = parse_toml(read_text(path)).get("tool", {})
        if not isinstance(tools, dict) or not isinstance(table := tools.get("xcheck", {}), dict):
            raise UsageError("`tool` and `tool.xcheck` must be tables")
        for name in table.keys() - set(Config.__struct_fields__):
            raise unknown("setting", name, Config.__struct_fields__)
        config = Config().overridden(**table)
    except (OSError, ValueError) as error:
        raise UsageError(f"[tool.xcheck] in {path}: {error}") from None
    paths = {name: str(path.parent / value) for name in ("baseline", "out") if (value := getattr(config, name))}
    return config.overridden(**paths)
