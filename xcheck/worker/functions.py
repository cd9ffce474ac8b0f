"""The function that a call runs, as Python source: a compiler then sees keys and attributes as constants.

The source is written here or by the controller, from parsed and checked parts. No text of a user's is in it.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .messages import Call

ENTRY = "entry"


def operands_of(call: Call) -> list[str]:
    """The tensors among its arguments, those in a key too."""
    items = [item for one in call["arguments"] for item in ((one,) if isinstance(one, str) else one)]
    return list(dict.fromkeys(item for item in items if isinstance(item, str)))


def source_of(call: Call, named: Callable[[Call], dict[str, Any]]) -> str:
    """Defines ENTRY, which takes `operands_of(call)`. In it, `function` is the API's."""
    definitions, lines = [], []
    parameters: list[str] = []
    results: list[str] = []
    for number, part in enumerate(call["parts"] or [call]):
        names = {name: f"{name}_{number}" for name in operands_of(part)}
        if part["source"]:
            definitions += [part["source"], f"program{number} = program"]
            expression = f"program{number}({', '.join(names.values())})"
        else:
            arguments = [names[one] if isinstance(one, str) else key_source(one, names) for one in part["arguments"]]
            keywords = [f"{name}={value!r}" for name, value in named(part).items()]
            expression = f"function({', '.join(arguments + keywords)})"
        own = [f"result{len(results) + position}" for position in range(len(part["results"]) if call["parts"] else 1)]
        lines.append(f"    {', '.join(own) or '_'} = {expression}")
        parameters += names.values()
        results += own
    return "\n".join(
        [*definitions, f"def {ENTRY}({', '.join(parameters)}):", *lines, f"    return {', '.join(results)}"]
    )


def key_source(items: tuple[Any, ...], names: dict[str, str]) -> str:
    texts = [names[item] if isinstance(item, str) else repr(item) for item in items]
    return texts[0] if len(texts) == 1 else f"({', '.join(texts)})"
