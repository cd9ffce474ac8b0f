"""A subject whose cases the oracle judges, and on which a dialect rules."""

from abc import abstractmethod
from typing import Any

from xcheck.backends.contract import Contract, Ruling
from xcheck.generate.plainer import complexity
from xcheck.oracle.derivatives import tangents
from xcheck.oracle.flow import Flow
from xcheck.oracle.values import result
from xcheck.spec.case import Batch, Case
from xcheck.spec.dtypes import DTYPES, Array, Shape
from xcheck.spec.program import Attrs
from xcheck.spec.vocabulary import Features, with_implied
from xcheck.subject.common.outputs import wrong_outputs
from xcheck.subject.failure import Failure
from xcheck.subject.protocol import Implementation, Subject


class OracleSubject(Subject):
    def __init__(self, tested: Implementation) -> None:
        self.contract = Contract(tested.dialect, tested.api, tested.version, tested.hooks, tested.device, tested.mode)
        domain = self.domain = self.contract.domain
        self.choices = domain.choices
        alone = [f"only_{name}_gradient" for name in domain.differentiable] if len(domain.differentiable) == 1 else []
        self.constant_features = with_implied(domain.always).union(alone)
        self.impossible_features = domain.impossible
        self.has_gradients = bool(domain.derivatives) and any(DTYPES[name].inexact for name in domain.dtypes)

    @abstractmethod
    def lower(self, batch: Batch, ruling: Ruling) -> Flow: ...

    @abstractmethod
    def out_shape(self, batch: Batch) -> Shape | None:
        """None if the shapes are invalid."""

    def rule_on(self, features: Features) -> Ruling:
        return self.contract.rule_on(features)

    def expresses(self, features: Features) -> bool:
        return self.contract.expresses(features)

    def inputs(self, batch: Batch) -> dict[str, Array]:
        if batch.derivative not in ("forward_mode", "second_order"):
            return batch.operands
        return batch.operands | {f"{name}_tangent": one for name, one in tangents(batch).items()}

    def keywords(self, batch: Batch) -> Attrs:
        """The attributes, and the result's shape for an `out=` overload. A key is passed by position."""
        attrs = {name: value for name, value in batch.attrs.items() if name != "key"}
        return attrs | {"out_shape": self.out_shape(batch) or ()}

    def expected(self, batch: Batch, ruling: Ruling) -> Array:
        return result(self.lower(batch, ruling))

    def compare(self, batch: Batch, outputs: dict[str, Array], ruling: Ruling) -> list[Failure]:
        return wrong_outputs(batch, outputs, ruling, self.lower)

    def complexity(self, case: Case) -> tuple[Any, ...]:
        return complexity(case)
