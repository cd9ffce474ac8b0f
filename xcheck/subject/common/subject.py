"""A subject whose cases the oracle judges, and on which a dialect rules."""

from abc import abstractmethod
from math import ceil, prod
from typing import Any

import numpy as np

from xcheck.backends.contract import Contract, Ruling
from xcheck.generate.plainer import complexity
from xcheck.generate.sizes import far_rows
from xcheck.oracle.derivatives import tangents
from xcheck.oracle.flow import Flow
from xcheck.oracle.values import result
from xcheck.spec.case import Batch, Case
from xcheck.spec.dtypes import DTYPES, Array, Shape
from xcheck.spec.program import Attrs
from xcheck.spec.vocabulary import CATEGORICAL, INCIDENTAL, Features, with_implied
from xcheck.subject.common.outputs import wrong_outputs
from xcheck.subject.failure import Failure
from xcheck.subject.protocol import Implementation, Subject
from xcheck.worker.messages import Call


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
        if batch.huge:
            return batch.operands | {"indices": self._far_indices(batch)}
        if batch.derivative not in ("forward_mode", "second_order"):
            return batch.operands
        return batch.operands | {f"{name}_tangent": one for name, one in tangents(batch).items()}

    def keywords(self, batch: Batch) -> Attrs:
        """The attributes, and the result's shape for an `out=` overload. A key is passed by position."""
        attrs = {name: value for name, value in batch.attrs.items() if name != "key"}
        shape = list(self.out_shape(batch) or ())
        if batch.huge and "updates" in batch.operands:
            axis, length, _ = self._spread(batch)
            shape[axis] = length
        return attrs | {"out_shape": tuple(shape)}

    def call(self, batch: Batch) -> Call:
        call = super().call(batch)
        call["spread"] = {"data": self._spread(batch)} if batch.huge else {}
        return call

    def table_of(self, batch: Batch) -> tuple[int, tuple[Any, ...]] | None:
        """The axis of the data that can be made huge, and the key to the indices that address it."""
        return None

    def _spread(self, batch: Batch) -> tuple[int, int, list[int]]:
        table, shape = self.table_of(batch), batch.shapes["data"]
        assert table is not None
        return table[0], *far_rows(shape[table[0]], ceil(2**batch.huge * shape[table[0]] / prod(shape)))

    def _far_indices(self, batch: Batch) -> Array:
        table, indices = self.table_of(batch), batch.operands["indices"].copy()
        assert table is not None
        indices[table[1]] = np.take(self._spread(batch)[2], indices[table[1]].astype(np.int64))
        return indices

    def admits_size(self, batch: Batch) -> bool:
        if not batch.huge:
            return True
        has_table = self.has_huge_cases and batch.data.size > 0 and self.table_of(batch) is not None
        return has_table and self._spread(batch)[1] <= batch.index_dtype.highest

    def needed_features(self, minimal: Case) -> Features | None:
        return self.measure(minimal.batch)[0] - INCIDENTAL - CATEGORICAL if minimal.huge else None

    def expected(self, batch: Batch, ruling: Ruling) -> Array:
        return result(self.lower(batch, ruling))

    def compare(self, batch: Batch, outputs: dict[str, Array], ruling: Ruling) -> list[Failure]:
        return wrong_outputs(batch, outputs, ruling, self.lower)

    def complexity(self, case: Case) -> tuple[Any, ...]:
        return complexity(case)
