"""What the sweep of a derived op meets, whatever the seed."""

import pytest

from xcheck.backends.contract import Contract
from xcheck.backends.loading import load_dialect
from xcheck.derived.cases import measure
from xcheck.derived.catalogue import DERIVED_OPS
from xcheck.derived.sweep import sweep
from xcheck.search.loop import share_of
from xcheck.spec.conditions import Condition
from xcheck.spec.rng import Rng


def swept(backend, name, seed):
    dialect = load_dialect(backend)
    api = dialect.apis[name]
    contract = Contract(dialect, api, dialect.file.version, ["vjp"], "cpu", "eager")
    batches = sweep(dialect.op_of(api), contract.domain, contract.expresses, Rng(seed))
    return [measure(batch)[0] for batch in batches], contract.pace.cases * share_of(api)


def missing(aims, measured):
    return [aim for aim in aims if not any(map(Condition.parse(aim.split()).holds, measured))]


def test_a_default_search_meets_every_form_edge_and_corner_of_a_subscript():
    op = DERIVED_OPS["subscript"]
    measured, budget = swept("paddle", "paddle.Tensor.__setitem__", seed=0)
    assert missing([*op.forms, *op.edges, *op.corners], measured) == []
    assert 2 * len(measured) < budget  # every other case is a random one


@pytest.mark.parametrize("seed", range(3))
def test_a_table_is_too_long_for_each_narrow_index_dtype(seed):
    measured, _ = swept("mxnet", "mxnet.nd.Embedding", seed)
    aims = ["index_dtype=int8 size>=128", "index_dtype=uint8 size>=256"]
    assert missing([f"sparse=True backward {aim}" for aim in aims], measured) == []
