"""The weighted sum of each token's experts, in Triton. Run it as paged_cache.py says."""

import os

import triton
import triton.language as tl

import xcheck
from xcheck import Indices, Values

DEVICE = "cpu" if os.environ.get("TRITON_INTERPRET") == "1" else "cuda"


@triton.jit
def combine_token(out, outputs, rows, weights, dim, K: tl.constexpr, BLOCK: tl.constexpr):
    token = tl.program_id(0).to(tl.int64)
    at = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    total = tl.zeros([BLOCK], tl.float32)
    for expert in tl.static_range(K):
        row = tl.load(rows + token * K + expert).to(tl.int64)
        weight = tl.load(weights + token * K + expert).to(tl.float32)
        total += weight * tl.load(outputs + row * dim + at, mask=at < dim, other=0).to(tl.float32)
    tl.store(out + token * dim + at, total, mask=at < dim)


def combine(outputs, rows, weights):
    (tokens, k), dim = rows.shape, outputs.shape[1]
    out = outputs.new_empty(tokens, dim)
    if tokens:
        operands = outputs.contiguous(), rows.contiguous(), weights.contiguous()
        combine_token[(tokens, triton.cdiv(dim, 1024))](out, *operands, dim, k, 1024)
    return out


def test_combine():
    xcheck.check(
        combine,
        reference=lambda outputs, rows, weights: (outputs[rows] * weights[..., None]).sum(1),
        framework="torch",
        device=DEVICE,
        operands={
            "outputs": Values("slots dim"),
            "rows": Indices("tokens k", into="slots", unique=True),
            "weights": Values("tokens k"),
        },
        sizes={"k": [1, 2, 8]},
        gradients=False,  # it is for inference
        seconds=5,
    )
