"""The matrix products that suit a model's device and precision."""

import inspect
from typing import Any

import torch
from torch import Tensor, nn

VOCABULARY_SLICE = 16384
TOKEN_SLICE = 1024


class OneDnnLinear(nn.Linear):
    """torch's default for float32 is MKL, which leaves AMD's widest instructions unused."""

    def forward(self, x: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, "none", [], "")


class MixedLinear(nn.Linear):
    """Multiplies bfloat16 numbers into float32 sums."""

    def forward(self, x: Tensor) -> Tensor:
        logits = torch.mm(x.flatten(0, -2), self.weight.T, out_dtype=torch.float32)
        return logits.unflatten(0, x.shape[:-1])


class Float32Linear(nn.Linear):
    """A slice at a time, since a float32 copy of a large vocabulary takes gigabytes."""

    def forward(self, x: Tensor) -> Tensor:
        slices = self.weight.split(VOCABULARY_SLICE)
        logits = torch.cat([x.float() @ weight.float().T for weight in slices], dim=-1)
        return logits if self.bias is None else logits + self.bias


class InSlices(nn.Module):
    """A feed-forward block on part of a row at a time.

    A whole row's activations are so large that the allocator would fetch fresh pages for each.
    """

    def __init__(self, block: nn.Module) -> None:
        super().__init__()
        self.block = block

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([self.block(part) for part in x.split(TOKEN_SLICE, dim=-2)], dim=-2)


def tune(model: Any) -> None:
    """Give the model a float32 output layer, and its CPU layers the faster matrix product."""
    head = model.get_output_embeddings()
    if model.dtype != torch.float32:
        mixed = head.bias is None and _multiplies_into_float32(head.weight)
        head.__class__ = MixedLinear if mixed else Float32Linear
    elif model.device.type == "cpu" and _suits_onednn():
        for layer in model.modules():
            if type(layer) is nn.Linear:
                layer.__class__ = OneDnnLinear
    if model.device.type == "cpu":
        for layer in list(model.modules()):
            if _is_feed_forward(getattr(layer, "mlp", None)):
                layer.mlp = InSlices(layer.mlp)


def _is_feed_forward(block: Any) -> bool:
    return hasattr(block, "gate_proj") and len(inspect.signature(block.forward).parameters) == 1


def _suits_onednn() -> bool:
    """Without AVX-512, the default is the faster."""
    is_wide = torch.backends.cpu.get_cpu_capability() == "AVX512"
    return is_wide and torch.backends.mkldnn.is_available()


def _multiplies_into_float32(weight: Tensor) -> bool:
    try:
        torch.mm(weight[:8].detach(), weight[:8].detach().T, out_dtype=torch.float32)
    except (RuntimeError, TypeError):  # Only CUDA has this product.
        return False
    return True
