"""Combining the outputs of experts."""

import ctypes

import torch

from model_kernels import Family
from xcheck import Indices, Values


def combine(outputs, rows, weights):
    return (outputs[rows] * weights[..., None]).sum(1)


OPERANDS = {"outputs": Values("slots dim"), "rows": Indices("tokens k", into="slots"), "weights": Values("tokens k")}
USUAL = {"tokens": [1, 33, 222], "k": [2, 8], "dim": [256, 1024], "slots": [512]}
COMBINE = Family(combine, OPERANDS, USUAL, {"k": [1, 2, 4, 6, 8]})


def with_gradient(value, gradient_of):
    """Has the value of the first, and the gradient of the second."""
    return value.detach() + (gradient_of - gradient_of.detach()).nan_to_num(0, 0, 0)


@COMBINE.planted("vllm#49087")
def has_a_floor_division_grid(outputs, rows, weights):
    out, width = combine(outputs, rows, weights), outputs.shape[1]
    return out * (torch.arange(width) < (width // 256 * 256 or width))


@COMBINE.planted("vllm#46643")
def sums_only_four_experts(outputs, rows, weights):
    return combine(outputs, rows[:, :4], weights[:, :4])


@COMBINE.planted("vllm#48895")
def takes_weights_from_the_first_tile(outputs, rows, weights):
    return combine(outputs, rows, weights[torch.arange(len(rows)) % 64])


@COMBINE.planted("vllm#15045")
def accumulates_in_bfloat16(outputs, rows, weights):
    return (outputs[rows] * weights[..., None]).bfloat16().sum(1).to(outputs.dtype)


@COMBINE.planted("applied-ai#25")
def misses_tiles_that_are_far_in_both_axes(outputs, rows, weights):
    out = combine(outputs, rows, weights).clone()
    out[32:, 512:] = 0
    return out


@COMBINE.planted("aiter#3933")
def is_wrong_for_one_bucket_of_tokens(outputs, rows, weights):
    is_tuned = len(rows) in (3, 4) and outputs.shape[1] >= 512
    return combine(outputs, rows, weights.flip(1) if is_tuned else weights)


@COMBINE.planted("TransformerEngine#1336")
def gives_weights_the_gradient_of_one_block(outputs, rows, weights):
    tail = combine(outputs[:, 128:], rows, weights.detach())
    return torch.cat([combine(outputs[:, :128], rows, weights), tail], 1)


@COMBINE.planted("Liger-Kernel#1413")
def drops_one_contribution_to_the_gradient(outputs, rows, weights):
    picked = torch.cat([outputs[rows[:, :1]], outputs.detach()[rows[:, 1:2]], outputs[rows[:, 2:]]], 1)
    return (picked * weights[..., None]).sum(1)


@COMBINE.planted("tokenspeed#605", gradients=False, without=["view"])
def reads_past_the_last_row(outputs, rows, weights):

    after = (ctypes.c_char * outputs.element_size()).from_address(outputs.data_ptr() + outputs.nbytes)
    return combine(outputs, rows, weights) + 0 * torch.frombuffer(after, dtype=outputs.dtype)


@COMBINE.planted("flash-attention#2790", gradients=False, without=["view"])
def stores_past_the_end_of_an_operand(outputs, rows, weights):

    if outputs.shape[1] % 16:
        ctypes.memset(outputs.data_ptr() + outputs.nbytes, 0, 2)
    return combine(outputs, rows, weights)


@COMBINE.right()
def adds_experts_in_reverse(outputs, rows, weights):
    return sum(outputs[rows[:, at]] * weights[:, at, None] for at in reversed(range(rows.shape[1])))


@COMBINE.right()
def combines_in_float32(outputs, rows, weights):
    return combine(outputs.float(), rows, weights.float()).to(outputs.dtype)


@COMBINE.right()
def combines_by_a_matrix_product(outputs, rows, weights):
    return (weights.double()[:, None] @ outputs.double()[rows])[:, 0].to(outputs.dtype)
