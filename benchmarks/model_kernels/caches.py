"""Writing keys into a paged cache."""

import torch

from model_kernels import Family
from xcheck import Indices, Values


def write_cache(cache, key, slots):
    kept = slots >= 0
    cache[slots[kept] // cache.shape[1], slots[kept] % cache.shape[1]] = key[kept]


def write_quantised(cache, key, slots, scale):
    write_cache(cache, (key.double() / scale.double().abs().clamp(min=0.25)).clamp(-448, 448).to(cache.dtype), slots)


SLOTS = Indices("tokens", into="blocks*size", unique=True, padding=-1)
OPERANDS = {"cache": Values("blocks size heads dim", written=True), "key": Values("tokens heads dim"), "slots": SLOTS}
USUAL = {"tokens": [1, 42], "heads": [8], "dim": [64, 128], "size": [16, 32], "blocks": [8]}
CACHE = Family(write_cache, OPERANDS, USUAL, {"size": [16, 32], "dim": [64, 80, 128]})
FLOAT8 = {"cache": Values("blocks size heads dim", written=True, dtype="float8_e4m3fn"), "scale": Values("")}
QUANTISED = Family(write_quantised, OPERANDS | FLOAT8, USUAL, CACHE.sizes)


@CACHE.planted("vllm#13922")
def padding_overwrites_the_last_slot(cache, key, slots):
    cache[slots // cache.shape[1], slots % cache.shape[1]] = key


@CACHE.planted("vllm#13922")
def stops_at_the_first_padding(cache, key, slots):
    count = int((slots >= 0).cumprod(0).sum())
    write_cache(cache, key[:count], slots[:count])


@CACHE.planted("vllm#42684")
def takes_keys_for_contiguous(cache, key, slots):
    if key.numel() and key.untyped_storage().nbytes() >= key.nbytes:
        key = key.as_strided(key.shape, (key[0].numel(), key.shape[2], 1), 0)
    write_cache(cache, key, slots)


@CACHE.planted("pytorch#147828")
def writes_to_a_copy_of_a_strided_cache(cache, key, slots):
    write_cache(cache.contiguous(), key, slots)


@CACHE.planted("Triton-distributed#202")
def rounds_the_head_down_to_a_power_of_two(cache, key, slots):
    width = 1 << key.shape[2].bit_length() - 1
    write_cache(cache[..., :width], key[..., :width], slots)


@CACHE.planted("tt-mlir#7998")
def zeroes_the_rest_of_a_tile(cache, key, slots):
    write_cache(cache, key, slots)
    if len(slots) > 32 and len(slots) % 32 and slots[-1] >= 0:
        cache[slots[-1] // cache.shape[1], slots[-1] % cache.shape[1] + 1 :] = 0


@CACHE.planted("Megatron-LM#7103")
def loses_the_last_partial_block_of_heads(cache, key, slots):
    heads = key.shape[1] if key.shape[1] <= 8 else key.shape[1] // 8 * 8
    write_cache(cache[:, :, :heads], key[:, :heads], slots)


@CACHE.planted("tt-metal#54138")
def keeps_the_first_block_size_for_a_width(cache, key, slots, first={}):  # noqa: B006
    size, kept = first.setdefault(key.shape[2], cache.shape[1]), slots >= 0
    cache[slots[kept] // size % len(cache), slots[kept] % size % cache.shape[1]] = key[kept]


@CACHE.planted("vllm#13922")
def has_a_grid_of_1024_tokens(cache, key, slots):
    write_cache(cache, key[:1024], slots[:1024])


@CACHE.planted("vllm#47671", size="huge")
def computes_offsets_in_int32(cache, key, slots):
    kept, row = slots >= 0, key.shape[1] * key.shape[2]
    offsets = slots[kept].int()[:, None] * row + torch.arange(row, dtype=torch.int32)
    cache.view(-1)[offsets.long()] = key[kept].flatten(1)


@QUANTISED.planted("vllm-xpu-kernels#475")
def does_not_clamp_to_float8(cache, key, slots, scale):
    quantised = key.float() / scale.float().abs().clamp(min=0.25)
    write_cache(cache, quantised.where(quantised.abs() < 464, torch.nan).to(cache.dtype), slots)


@QUANTISED.planted("sglang#20705")
def ignores_the_scale(cache, key, slots, scale):
    write_quantised(cache, key, slots, torch.ones_like(scale))


@CACHE.right()
def writes_in_reverse(cache, key, slots):
    write_cache(cache, key.flip(0), slots.flip(0))


@QUANTISED.right()
def multiplies_by_the_reciprocal(cache, key, slots, scale):
    factor = 1 / scale.float().abs().clamp(min=0.25)
    write_cache(cache, (key.float() * factor).clamp(-448, 448).to(cache.dtype), slots)
