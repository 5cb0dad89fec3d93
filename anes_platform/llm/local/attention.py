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

from anes_platform.llm.local.tree import Row, Shape

FLEX_BLOCK = 128
Window = int | None


def windows_of(model: Any) -> set[Window]:
    return {None, getattr(model.config.get_text_config(), "sliding_window", None)}


def sees(query: Tensor, key: Tensor, depth: Tensor, end: Tensor, window: Window) -> Tensor:
    """Whether one token attends to another. A sliding window counts depth, not place in the row."""
    is_ancestor = (key <= query) & (query < end[key])
    return is_ancestor if window is None else is_ancestor & (depth[query] - depth[key] < window)


class GatheredAttention:
    """Each block of queries attends to itself and to the earlier tokens it descends from.

    With a key-value cache, `nodes` tells which of the tree's nodes each key is. The queries are
    those after the `cached` ones.
    """

    def __init__(
        self, tree: Row | Shape, model: Any, nodes: np.ndarray | None = None, cached: int = 0
    ) -> None:
        nodes = np.arange(len(tree.end)) if nodes is None else nodes
        size = 512 if model.device.type == "cuda" else 64
        depth, end, node = (
            torch.from_numpy(array).to(model.device) for array in (tree.depth, tree.end, nodes)
        )
        self.blocks = []
        for start in range(cached, len(nodes), size):
            block = slice(start, start + size)
            is_near = (nodes <= nodes[block].max()) & (tree.end[nodes] > nodes[block].min())
            keys = torch.from_numpy(np.flatnonzero(is_near)).to(model.device)
            masks = {
                window: torch.where(
                    sees(node[block, None], node[keys], depth, end, window), 0, -torch.inf
                ).to(model.dtype)
                for window in windows_of(model)
            }
            self.blocks.append((start - cached, start - cached + size, keys, masks))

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

    def __init__(self, row: Row, model: Any) -> None:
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

        self.masks = {window: block_mask(window) for window in windows_of(model)}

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
