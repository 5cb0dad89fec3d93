"""Three ways to run prompts through a model, from the plainest to the fastest.

Each yields, for every prompt in turn, its readout and the log-probabilities of its reads.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch

from anes_platform.llm.local.attention import FlexAttention, GatheredAttention, tree_attention
from anes_platform.llm.local.spellings import Readout
from anes_platform.llm.local.tokens import Encoded
from anes_platform.llm.local.tree import Row, pack
from anes_platform.llm.local.weights import check_finite

Reads = Iterator[tuple[Readout, np.ndarray]]


def only_attends(model: Any) -> bool:
    """Whether tokens meet in full or sliding attention alone, with no recurrent state."""
    kinds = getattr(model.config.get_text_config(), "layer_types", None) or []
    return model.is_backend_compatible() and set(kinds) <= {"full_attention", "sliding_attention"}


def check_only_attends(model: Any) -> None:
    if not only_attends(model):
        raise NotImplementedError("it has layers other than full or sliding attention")


def check_agreement(fast: np.ndarray, plain: np.ndarray, model: Any) -> None:
    """Refuse logits that are further from a plain pass's than rounding explains."""
    check_finite(plain)
    error = np.sqrt(np.mean((fast - plain) ** 2))
    # In bfloat16, two right passes differ by rounding that grows with the logits.
    tolerance = 1e-3 if model.dtype == torch.float32 else 0.15 * plain.std()
    if not error <= tolerance:
        raise ArithmeticError(f"its logits differ from a plain pass by {error:.2g}")


class PlainRows:
    """Each prompt whole, through the model's own attention. Right for any causal model."""

    name = "plain rows"

    def __init__(self, model: Any) -> None:
        self.model = model

    def __call__(self, prompts: Iterable[Encoded], width: int) -> Reads:
        for tokens, readout in prompts:
            yield readout, self._read(tokens.tolist(), readout)

    @torch.no_grad()
    def _read(self, tokens: list[int], readout: Readout) -> np.ndarray:
        after: dict[tuple[int, ...], torch.Tensor] = {}
        for stem in reversed(readout.stems):  # A longer stem's pass covers those it begins with.
            if stem not in after:
                row = torch.tensor([tokens + list(stem)], device=self.model.device)
                keep = len(stem) + 1
                logits = self.model(row, use_cache=False, logits_to_keep=keep).logits[0, -keep:]
                after.update({stem[:i]: logits[i] for i in range(keep)})
        log_probabilities = torch.stack([after[stem] for stem in readout.stems]).log_softmax(-1)
        return log_probabilities.cpu().numpy()[readout.read_stems, readout.read_tokens]


class EagerTree:
    """Rows of the prefix tree."""

    name = "the prefix tree"
    attention: type[GatheredAttention | FlexAttention] = GatheredAttention

    def __init__(self, model: Any) -> None:
        self.model = model

    def __call__(self, prompts: Iterable[Encoded], width: int) -> Reads:
        check_only_attends(self.model)
        rows = pack(prompts, width)
        row = next(rows, None)
        while row:
            in_flight = self._launch(row, width)
            following = next(rows, None)  # A GPU works on this row while the next is tokenised.
            bounds = np.cumsum(
                [len(readout.read_tokens) for readout in row.readouts[:-1]], dtype=int
            )
            yield from zip(row.readouts, np.split(in_flight.cpu().numpy(), bounds), strict=True)
            row = following

    @torch.no_grad()
    def _launch(self, row: Row, width: int) -> torch.Tensor:
        # A copy to the GPU waits for all work before it, so every copy precedes the forward pass.
        tokens, depth, stem_nodes, read_stems, read_tokens = (
            torch.from_numpy(array).to(self.model.device)
            for array in (row.tokens, row.depth, row.stem_nodes, row.read_stems, row.read_tokens)
        )
        tree = self.attention(row, self.model)
        with tree_attention(self.model):
            logits = self.model(
                tokens[None],
                position_ids=depth[None],
                use_cache=False,
                logits_to_keep=stem_nodes,
                tree=tree,
            ).logits[0]
        return logits.log_softmax(-1)[read_stems, read_tokens]


class CompiledTree(EagerTree):
    """Rows of the prefix tree, padded to one shape, through compiled layers."""

    name = "the compiled prefix tree"
    attention = FlexAttention

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._compiled: dict[torch.nn.Module, Any] = {}

    def _launch(self, row: Row, width: int) -> torch.Tensor:
        # Layers of one kind share their compiled code.
        self._compiled = self._compiled or {
            layer: torch.compile(layer.forward, dynamic=False)
            for layer in self.model.get_decoder().layers
        }
        try:
            for layer, forward in self._compiled.items():
                layer.forward = forward
            with torch._dynamo.config.patch(recompile_limit=256):
                return super()._launch(row.padded(-(-len(row.tokens) // width) * width), width)
        finally:  # Generation has changing shapes, so it gets the ordinary layers back.
            for layer in self._compiled:
                del layer.forward
