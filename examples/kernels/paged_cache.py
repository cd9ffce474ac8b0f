"""Writing keys into a paged cache, in Triton. A slot of -1 is padding, and is skipped.

pytest examples/kernels/paged_cache.py                       # on the GPU
TRITON_INTERPRET=1 pytest examples/kernels/paged_cache.py    # in Triton's interpreter, on the CPU
"""

import os

import triton
import triton.language as tl

import xcheck
from xcheck import Indices, Values

DEVICE = "cpu" if os.environ.get("TRITON_INTERPRET") == "1" else "cuda"


@triton.jit
def write_token(cache, key, slots, row, BLOCK: tl.constexpr):
    token = tl.program_id(0).to(tl.int64)
    slot = tl.load(slots + token).to(tl.int64)  # the product with `row` may not fit 32 bits
    at = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    if slot >= 0:
        tl.store(cache + slot * row + at, tl.load(key + token * row + at, mask=at < row), mask=at < row)


def write_cache(cache, key, slots):
    assert cache.is_contiguous()
    row = key.shape[1] * key.shape[2]
    if len(slots):
        write_token[(len(slots), triton.cdiv(row, 1024))](cache, key.contiguous(), slots.contiguous(), row, 1024)


def plain_version(cache, key, slots):
    cache.flatten(0, 1)[slots[slots >= 0]] = key[slots >= 0]


OPTIONS = {
    "reference": plain_version,
    "framework": "torch",
    "device": DEVICE,
    "operands": {
        "cache": Values("blocks size heads dim", written=True),
        "key": Values("tokens heads dim"),
        "slots": Indices("tokens", into="blocks*size", unique=True, padding=-1),
    },
    "sizes": {"size": [16, 32], "dim": [64, 80, 128]},
    "where": {"dtype": ["float16", "bfloat16"], "index_dtype": ["int32", "int64"]},
    "without": ["data_transposed", "data_strided"],  # the cache is contiguous
}


def test_write_cache():
    xcheck.check(write_cache, **OPTIONS, seconds=5)


def test_write_cache_past_32_bits():
    xcheck.check(write_cache, **OPTIONS, size="huge", cases=8)
