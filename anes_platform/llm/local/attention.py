"""Block-sparse attention over a row of the prefix tree, in an eager and a compiled form."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.attention.flex_attention import BlockMask, flex_attention
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

from anes_platform.llm.local.tree import Row

FLEX_BLOCK = 128
Window = int | None


def sees(query: Tensor, key: Tensor, depth: Tensor, end: Tensor, window: Window) -> Tensor:
    """Whether one token attends to another. A sliding window counts depth, not place in the row."""
    is_ancestor = (key <= query) & (query < end[key])
    return is_ancestor if window is None else is_ancestor & (depth[query] - depth[key] < window)


class GatheredAttention:
    """Each block of queries attends to itself and to the earlier tokens it descends from."""

    def __init__(self, row: Row, windows: set[Window], model: Any) -> None:
        device = model.device
        size = 512 if device.type == "cuda" else 64
        depth, end = (torch.from_numpy(array).to(device) for array in (row.depth, row.end))
        self.blocks = []
        for start in range(0, len(row.tokens), size):
            stop = min(start + size, len(row.tokens))
            keys = torch.from_numpy(np.flatnonzero(row.end[:stop] > start)).to(device)
            queries = torch.arange(start, stop, device=device)[:, None]
            masks = {
                window: torch.where(sees(queries, keys, depth, end, window), 0, -torch.inf)
                for window in windows
            }
            self.blocks.append(
                (start, stop, keys, {w: m.to(model.dtype) for w, m in masks.items()})
            )

    def __call__(self, q: Tensor, k: Tensor, v: Tensor, scale: float, window: Window) -> Tensor:
        # With one batch entry per key head, its query heads share the keys without a copy.
        q = q[0].unflatten(0, (k.shape[1], -1))
        k, v = k[0].transpose(0, 1), v[0].transpose(0, 1)
        outputs = []
        for start, stop, keys, masks in self.blocks:
            block_k, block_v = (
                x.index_select(0, keys).transpose(0, 1)[:, None].expand(-1, q.shape[1], -1, -1)
                for x in (k, v)
            )
            output = scaled_dot_product_attention(
                q[:, :, start:stop], block_k, block_v, masks[window], scale=scale
            )
            outputs.append(output.permute(2, 0, 1, 3))
        return torch.cat(outputs).flatten(1, 2)[None]


class FlexAttention:
    """One kernel that skips the blocks in which no token sees another. For compiled layers."""

    def __init__(self, row: Row, windows: set[Window], model: Any) -> None:
        blocks = np.arange(len(row.tokens) // FLEX_BLOCK)
        reach = row.end.reshape(-1, FLEX_BLOCK).max(axis=1)
        needed = (blocks <= blocks[:, None]) & (reach > blocks[:, None] * FLEX_BLOCK)
        depth, end, counts, indices = (
            torch.from_numpy(array).to(model.device, torch.int32)
            for array in (row.depth, row.end, needed.sum(1), np.argsort(~needed, kind="stable"))
        )

        def block_mask(window: Window) -> BlockMask:
            return BlockMask.from_kv_blocks(
                counts[None, None],
                indices[None, None],
                BLOCK_SIZE=FLEX_BLOCK,
                mask_mod=lambda batch, head, query, key: sees(query, key, depth, end, window),
            )

        self.masks = {window: block_mask(window) for window in windows}

    def __call__(self, q: Tensor, k: Tensor, v: Tensor, scale: float, window: Window) -> Tensor:
        if not torch.compiler.is_compiling():  # It would build the whole score matrix.
            raise RuntimeError("the layer was not compiled")
        output: Any = flex_attention(
            q, k, v, block_mask=self.masks[window], scale=scale, enable_gqa=True
        )
        return output.transpose(1, 2)


@contextmanager
def tree_attention(model: Any) -> Iterator[None]:
    """Have the model's layers attend with the `tree=` that its forward pass is given."""
    config = model.config.get_text_config()
    ordinary = config._attn_implementation
    config._attn_implementation = "prefix_tree"
    try:
        yield
    finally:
        config._attn_implementation = ordinary


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    tree: GatheredAttention | FlexAttention,
    scaling: float,
    sliding_window: Window = None,
    **options: Any,
) -> tuple[Tensor, None]:
    if options.get("softcap") is not None or options.get("s_aux") is not None:
        raise NotImplementedError("its attention has soft caps or sinks")
    return tree(query, key, value, scaling, sliding_window), None


AttentionInterface.register("prefix_tree", _attend)
