"""Bags of embeddings, and a softmax over segments."""

import torch

from model_kernels import Family
from model_kernels.experts import with_gradient
from xcheck import Indices, Offsets, Values


def owners(offsets):
    return torch.repeat_interleave(offsets.diff().long())


def sums(rows, offsets):
    return rows.new_zeros(len(offsets) - 1, rows.shape[1]).index_add(0, owners(offsets), rows)


def weighted_bag(table, indices, offsets, weights):
    return sums(table[indices] * weights[:, None], offsets)


def mean_bag(table, indices, offsets):
    return (sums(table[indices].double(), offsets) / offsets.diff().clamp(min=1)[:, None]).to(table.dtype)


def maxima(scores, offsets, initial=-torch.inf):
    ids = owners(offsets)[:, None].expand_as(scores)
    start = scores.new_full((len(offsets) - 1, scores.shape[1]), initial)
    return start.scatter_reduce(0, ids, scores.detach(), "amax")[owners(offsets)]


def normalised(powers, offsets):
    return (powers / sums(powers.double(), offsets)[owners(offsets)]).to(powers.dtype)


def softmax(scores, offsets):
    return normalised((scores - maxima(scores, offsets)).exp(), offsets)


LOOKUP = {
    "table": Values("rows dim"),
    "indices": Indices("items", into="rows"),
    "offsets": Offsets("bags+1", into="items"),
}
USUAL = {"rows": [100], "dim": [16, 128], "items": [8, 200], "bags": [1, 7]}
BAG = Family(weighted_bag, LOOKUP | {"weights": Values("items")}, USUAL)
MEAN = Family(mean_bag, LOOKUP, USUAL)
SEGMENTS = {"scores": Values("items heads"), "offsets": Offsets("bags+1", into="items")}
SOFTMAX = Family(softmax, SEGMENTS, {"items": [8, 200], "bags": [1, 7], "heads": [1, 8]})


@MEAN.planted("pytorch#4169")
def divides_an_empty_bag_by_zero(table, indices, offsets):
    return (sums(table[indices].double(), offsets) / offsets.diff()[:, None]).to(table.dtype)


@BAG.planted("pytorch#90358")
def drops_empty_bags_at_the_end(table, indices, offsets, weights):
    return weighted_bag(table, indices, offsets, weights)[: int((offsets < offsets[-1]).sum())]


@BAG.planted("pytorch#187104")
def indexes_an_empty_list_of_bags(table, indices, offsets, weights):
    return weighted_bag(table, indices, offsets, weights) + 0 * indices[0]


@BAG.planted("tensorflow#58123")
def leaves_an_empty_bag_unwritten(table, indices, offsets, weights):
    out = weighted_bag(table, indices, offsets, weights)
    return out.where(offsets.diff()[:, None] > 0, torch.empty_like(out))


@BAG.planted("pytorch#187687")
def reads_only_1024_items_of_a_bag(table, indices, offsets, weights):
    is_early = torch.arange(len(indices)) - offsets[owners(offsets)] < 1024
    return weighted_bag(table, indices, offsets, weights * is_early)


@BAG.planted("tt-metal#6232")
def loses_the_gradient_of_duplicates(table, indices, offsets, weights):
    positions = torch.arange(len(indices))
    is_last = torch.zeros(len(table), dtype=torch.long).scatter_reduce(0, indices, positions, "amax")[indices]
    rows = table[indices].where((is_last == positions)[:, None], table.detach()[indices])
    return sums(rows * weights[:, None], offsets)


@BAG.planted("tt-metal#51233")
def has_no_gradient_in_the_last_partial_tile(table, indices, offsets, weights):
    whole = len(table) // 32 * 32 or len(table)
    return weighted_bag(torch.cat([table[:whole], table[whole:].detach()]), indices, offsets, weights)


@BAG.planted("torch_musa#152")
def has_another_gradient_past_3072_indices(table, indices, offsets, weights):
    out = weighted_bag(table, indices, offsets, weights)
    return out if len(indices) <= 3072 else with_gradient(out, weighted_bag(table, indices.sort()[0], offsets, weights))


@MEAN.planted("pytorch_scatter#269")
def counts_in_the_dtype_of_the_table(table, indices, offsets):
    counts = offsets.diff().clamp(1, int(2 / torch.finfo(table.dtype).eps))
    return (sums(table[indices].double(), offsets) / counts[:, None]).to(table.dtype)


@MEAN.planted("pytorch_scatter#269")
def overflows_before_it_divides(table, indices, offsets):
    totals = sums(table[indices].double(), offsets).to(table.dtype)
    return (totals.double() / offsets.diff().clamp(min=1)[:, None]).to(table.dtype)


@SOFTMAX.planted("orion#389")
def does_not_subtract_the_maximum(scores, offsets):
    return normalised(scores.float().exp(), offsets).to(scores.dtype)


@SOFTMAX.planted("tensorflow#59657")
def starts_the_maximum_at_zero(scores, offsets):
    return normalised((scores.float() - maxima(scores.float(), offsets, 0)).exp(), offsets).to(scores.dtype)


@SOFTMAX.planted("deepmd-kit#5717")
def subtracts_the_maximum_of_all_segments(scores, offsets):
    highest = scores.detach().float().amax(0) if len(scores) else 0
    return normalised((scores.float() - highest).exp(), offsets).to(scores.dtype)


@BAG.right()
def sums_a_bag_backwards(table, indices, offsets, weights):
    return weighted_bag(table, indices.flip(0), offsets[-1] - offsets.flip(0), weights.flip(0)).flip(0)


@BAG.right()
def sums_a_bag_in_float32(table, indices, offsets, weights):
    return weighted_bag(table.float(), indices, offsets, weights.float()).to(table.dtype)


@BAG.right()
def subtracts_running_totals(table, indices, offsets, weights):
    rows = table.double()[indices] * weights.double()[:, None]
    return torch.cat([rows.new_zeros(1, rows.shape[1]), rows.cumsum(0)])[offsets].diff(dim=0).to(table.dtype)


@MEAN.right()
def divides_each_item_first(table, indices, offsets):
    return sums(table.float()[indices] * (1 / offsets.diff())[owners(offsets), None], offsets).to(table.dtype)


@SOFTMAX.right()
def uses_powers_of_two(scores, offsets):
    scaled = scores.float() * 1.4426950408889634
    powers = (scaled - maxima(scaled, offsets)).exp2()
    return (powers * (1 / sums(powers, offsets))[owners(offsets)]).to(scores.dtype)


@SOFTMAX.right()
def subtracts_the_log_of_the_sum(scores, offsets):
    shifted = scores.float() - maxima(scores.float(), offsets)
    return (shifted - sums(shifted.exp(), offsets)[owners(offsets)].log()).exp().to(scores.dtype)


@SOFTMAX.right()
def takes_the_softmax_in_float64(scores, offsets):
    return softmax(scores.double(), offsets).to(scores.dtype)
