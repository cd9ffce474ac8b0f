"""The unit of work: one API of one backend, on one device and in one mode."""

from dataclasses import dataclass

from xcheck.backends.backend import Backend
from xcheck.backends.dialect import Api, Mode, Pace
from xcheck.backends.process import target_of
from xcheck.errors import BackendError, unknown
from xcheck.results.schema import Searched
from xcheck.spec.ops import REFERENCE
from xcheck.subject.built_in import subject_for
from xcheck.subject.protocol import Implementation, Subject, SubjectFactory
from xcheck.worker.messages import Description, Target
from xcheck.worker.views import VIEWS


@dataclass(frozen=True)
class OwnFunction:
    """A user's function, which takes the place of one of the adapter's."""

    keywords: list[str]  # the attributes to pass it
    names: tuple[str, ...]  # of the objects to add to the adapter
    pickled: bytes | None  # a dict of those objects; None if they stay in this process
    test: str = ""  # the pytest test that checks it
    pinned: tuple[tuple[str, str], ...] = ()  # the attributes and dtypes that the check holds at one value
    needs_gradients: bool = False


@dataclass(frozen=True)
class Unit:
    backend: Backend
    api: Api
    device: str = "cpu"
    mode: Mode = "eager"
    own: OwnFunction | None = None
    make_subject: SubjectFactory = subject_for

    @property
    def key(self) -> str:
        return f"{self.backend.label} {self.api.name} {self.device} {self.mode}"

    @property
    def has_own_conversions(self) -> bool:
        """Whether the tensors are those of a user's Framework, which only runs in NumPy's place."""
        return self.own is not None and "to_tensor" in self.own.names

    @property
    def op_name(self) -> str:
        return REFERENCE if self.api.op == REFERENCE else self.backend.dialect.op_of(self.api).name

    @property
    def pace(self) -> Pace:
        return self.backend.dialect.pace_of(self.api, self.mode)

    @property
    def target(self) -> Target:
        target = target_of(self.api.call, self.device, self.mode)
        target["in_place"], target["compile_options"] = self.api.in_place, self.api.compile_options
        target["setup"] = self.api.setup
        if self.own:
            target["keywords"], target["additions"] = self.own.keywords, self.own.pickled
        return target

    def subject_in(self, adapter: Description) -> Subject:
        """Raises BackendError if the adapter lacks what the dialect says of this API."""
        added = self.own.names if self.own else ()
        hooks = frozenset([*adapter["hooks"], *added])
        for function in filter(None, (self.api.call, self.api.setup)):
            if function not in (*adapter["functions"], *added):
                missing = unknown("function", function, adapter["functions"])
                raise BackendError(f"{self.backend.adapter} cannot run {self.api.name}: {missing}")
        for hook, purpose in self._needed_hooks(hooks).items():
            if hook not in hooks:
                raise BackendError(f"{self.backend.adapter} must define {hook}, which {purpose} needs")
        tested = Implementation(self.backend.dialect, self.api, adapter["version"], hooks, self.device, self.mode)
        return self.make_subject(tested)

    def _needed_hooks(self, hooks: frozenset[str]) -> dict[str, str]:
        needed = {hook: f"the view {view!r}" for view in self.backend.dialect.file.views for hook in VIEWS[view][1]}
        if self.mode != "eager":
            needed[self.mode] = f"the {self.mode} mode"
        if self.api.in_place and "vjp" in hooks and self.api.gradients != []:
            needed["copy"] = f"the gradient of {self.api.name}"
        return needed

    def place(self, version: str) -> Searched:
        return Searched(
            backend=self.backend.name,
            version="" if self.has_own_conversions else version,
            device=self.device,
            mode=self.mode,
            api=self.api.name,
            op=self.op_name,
            label=self.backend.label,
            like=self.api.like,
            test=self.own.test if self.own else "",
            where=dict(self.own.pinned) if self.own else {},
        )
