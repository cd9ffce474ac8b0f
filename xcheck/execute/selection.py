"""From what the user asked for to units of work."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from xcheck.backends.backend import Backend, resolve
from xcheck.backends.catalogue import usable_dialects
from xcheck.backends.dialect import Api, Dialect, Mode
from xcheck.backends.process import device_name, devices_of
from xcheck.derived.catalogue import all_op_names
from xcheck.errors import BackendError, UsageError, unknown
from xcheck.execute.unit import Unit
from xcheck.results.events import Installing, Listener, Named


@dataclass(frozen=True)
class Selection:
    backends: Sequence[str] = ()  # none means those that are ready
    ops: Sequence[str] = ()
    apis: Sequence[str] = ()
    device: str = "cpu"
    mode: Literal["eager", "compiled", "vmap", "all"] = "eager"
    imports: tuple[str, ...] = ()
    searches: bool = False  # only a search makes cases for vmap


def ready_backends(device: str = "cpu", imports: tuple[str, ...] = ()) -> list[Backend]:
    """The backends that can run without installing anything."""
    backends = []
    for dialect in usable_dialects():
        try:
            backend = resolve(dialect.name, device, imports)
        except BackendError:
            continue
        if backend.ready:
            backends.append(backend)
    return backends


def chosen_backends(selection: Selection) -> list[Backend]:
    """Nothing is installed yet."""
    device = "cpu" if selection.device == "all" else selection.device
    if selection.backends:
        return [resolve(label, device, selection.imports) for label in dict.fromkeys(selection.backends)]
    return ready_backends(device, selection.imports)


def install(backends: Sequence[Backend], emit: Listener) -> None:
    for backend in dict.fromkeys(backends):
        if not backend.ready:
            emit(Installing(backend.label, ""))
            backend.install(partial(lambda label, line: emit(Installing(label, line)), backend.label))


def name_device(unit: Unit, emit: Listener) -> None:
    if name := device_name(unit.backend, unit.device):
        emit(Named(f"{unit.backend.label} on {unit.device}", name))


def name_devices(units: Sequence[Unit], emit: Listener) -> None:
    for unit in {(unit.backend, unit.device): unit for unit in units}.values():
        name_device(unit, emit)


def chosen_apis(selection: Selection) -> dict[Backend, list[tuple[Api, Mode]]]:
    """This checks the names, and is quick: nothing is installed or started."""
    backends = chosen_backends(selection)
    _check_names(selection, [backend.dialect for backend in backends])
    wanted = {
        backend: [(api, mode) for mode in _modes(selection, backend) for api in _apis(selection, backend.dialect)]
        for backend in backends
    }
    if not any(wanted.values()):
        raise UsageError(f"none of {', '.join(backend.label for backend in backends)} has an API that matches")
    chosen = {}
    for backend, apis in wanted.items():
        if any(selection.device == "all" or api.applies(None, selection.device) for api, _ in apis):
            chosen[backend] = apis
        elif apis and selection.backends:
            other = next(kind for api, _ in apis for kind in api.devices or ())
            raise UsageError(f"{backend.label} does not run on {selection.device}. Use --device {other}.")
    return chosen


def select_units(selection: Selection, emit: Listener, installed: bool = True) -> list[Unit]:
    """Names are checked before anything is installed. Without `installed`, installing is left to the caller."""
    wanted = chosen_apis(selection)
    if installed or selection.device == "all":
        install(list(wanted), emit)
    units = [
        Unit(backend, api, device, mode)
        for backend in wanted
        for device in (devices_of(backend) if selection.device == "all" else [selection.device])
        for api, mode in wanted[backend]
        if api.applies(None, device, mode)
    ]
    name_devices(units if installed else [], emit)
    return units


def _check_names(selection: Selection, dialects: list[Dialect]) -> None:
    ops = [*all_op_names(), *(dialect.op_of(api).name for dialect in dialects for api in dialect.apis.values())]
    for op in selection.ops:
        if op not in ops:
            raise unknown("op", op, ops)
    for name in selection.apis:
        if any(dialect.find(name) for dialect in dialects):
            continue
        if owner := next((one.name for one in usable_dialects() if one.find(name)), None):
            raise UsageError(f"{name} is an API of {owner}. Add -b {owner}.")
        raise unknown("API", name, [api for dialect in dialects for api in dialect.apis])


def _apis(selection: Selection, dialect: Dialect) -> list[Api]:
    named = [api for name in selection.apis for api in dialect.find(name)]
    return [
        api
        for api in dialect.apis.values()
        if (not selection.apis or api in named) and (not selection.ops or dialect.op_of(api).name in selection.ops)
    ]


def _modes(selection: Selection, backend: Backend) -> list[Mode]:
    if selection.mode == "vmap" and not selection.searches:
        raise UsageError("only `xcheck run` has the vmap mode")
    modes = [mode for mode in backend.dialect.file.pace if selection.mode in (mode, "all")]
    modes = [mode for mode in modes if selection.searches or mode != "vmap"]
    if not modes and selection.backends:
        raise UsageError(f"{backend.name} has no {selection.mode} mode")
    return modes


def shard(units: list[Unit], number: int, shards: int) -> list[Unit]:
    """Shard `number` of `shards`, from 1. The overloads of one API stay together, since their findings are folded."""

    def family(unit: Unit) -> tuple[str, ...]:
        return unit.backend.label, unit.api.like or unit.api.name, unit.device, unit.mode

    mine = list(dict.fromkeys(map(family, units)))[number - 1 :: shards]
    return [unit for unit in units if family(unit) in mine]
