"""Loading a checkpoint onto the device, with the matrix products that suit it."""

import platform
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModelForCausalLM
from transformers.utils import logging as transformers_logging

from anes_platform.errors import UserError

VOCABULARY_SLICE = 16384
OUT_OF_MEMORY = (
    "The GPU ran out of memory. Stop other programs that use it, choose a smaller model, or run a "
    "quantised build in a server and set `server`."
)


def load_weights(folder: Path, precision: str) -> Any:
    """The model, on CUDA when present. Weights that are missing are never made up."""
    transformers_logging.disable_progress_bar()
    try:
        loaded: Any = AutoModelForCausalLM.from_pretrained(
            folder,
            dtype=getattr(torch, precision),
            trust_remote_code=False,
            output_loading_info=True,
            ignore_mismatched_sizes=True,  # Reported below.
        )
    except (OSError, ValueError, ImportError) as error:
        raise UserError(
            f"transformers can't load {folder} as a causal language model: "
            f"{str(error).splitlines()[0]} Download it again, or choose another model."
        ) from error
    model, report = loaded
    absent = sorted({*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])})
    if absent:
        raise UserError(
            f"The checkpoint in {folder} lacks {len(absent)} of the weights that its config.json "
            f"describes, such as {absent[0]}. Download or convert it again."
        )
    try:
        return model.to("cuda") if torch.cuda.is_available() else model
    except torch.OutOfMemoryError:
        raise UserError(OUT_OF_MEMORY) from None


def tune(model: Any) -> None:
    """Give the model a float32 output layer, and its CPU layers the faster matrix product."""
    if model.dtype != torch.float32:
        head = model.get_output_embeddings()
        mixed = head.bias is None and _multiplies_into_float32(head.weight)
        head.forward = partial(_mixed_linear if mixed else _float32_linear, head)
    elif model.device.type == "cpu" and _has_onednn():
        for layer in model.modules():
            if type(layer) is nn.Linear:
                layer.forward = partial(_onednn_linear, layer)  # type: ignore[method-assign]


def check_finite(values: np.ndarray) -> None:
    if not np.isfinite(values).all():
        raise UserError(
            "The model gave non-finite logits (NaN or infinity), so its weights are damaged or "
            "overflow. Download it again, or set `precision: float32`."
        )


def _has_onednn() -> bool:
    return platform.machine() in ("x86_64", "AMD64") and torch.backends.mkldnn.is_available()


def _onednn_linear(layer: nn.Linear, x: Tensor) -> Tensor:
    """torch's default for float32 is MKL, which leaves AMD's widest instructions unused."""
    return torch.ops.mkldnn._linear_pointwise(x, layer.weight, layer.bias, "none", [], "")


def _multiplies_into_float32(weight: Tensor) -> bool:
    try:
        torch.mm(weight[:8], weight[:8].T, out_dtype=torch.float32)
    except (RuntimeError, TypeError):  # Only CUDA has this product.
        return False
    return True


def _mixed_linear(layer: nn.Linear, x: Tensor) -> Tensor:
    logits = torch.mm(x.flatten(0, -2), layer.weight.T, out_dtype=torch.float32)
    return logits.unflatten(0, x.shape[:-1])


def _float32_linear(layer: nn.Linear, x: Tensor) -> Tensor:
    """A slice at a time, since a float32 copy of a large vocabulary takes gigabytes."""
    slices = layer.weight.split(VOCABULARY_SLICE)
    logits = torch.cat([x.float() @ weight.float().T for weight in slices], dim=-1)
    return logits if layer.bias is None else logits + layer.bias
