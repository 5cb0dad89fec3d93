"""Loading a checkpoint onto the device."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForCausalLM
from transformers.utils import logging as transformers_logging

from anes_platform.errors import UserError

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
    if not torch.cuda.is_available():
        return model
    # cuDNN's attention builds a plan for every new length, and lengths here keep changing.
    torch.backends.cuda.enable_cudnn_sdp(False)
    try:
        return model.to("cuda")
    except torch.OutOfMemoryError:
        raise UserError(OUT_OF_MEMORY) from None


def check_finite(values: np.ndarray) -> None:
    if not np.isfinite(values).all():
        raise UserError(
            "The model gave non-finite logits (NaN or infinity), so its weights are damaged or "
            "overflow. Download it again, or set `precision: float32`."
        )
