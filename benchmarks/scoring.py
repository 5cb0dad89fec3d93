"""Time the local scorer against its peers in one run, and check that they agree.

    python -m benchmarks.scoring prepare DIR [--data ANES.csv]   write the prompts (else synthetic)
    python -m benchmarks.scoring cpu DIR       SmolLM2-135M against transformers and Ollama
    python -m benchmarks.scoring gpu DIR       Gemma 3 12B's shape, on random weights
    python -m benchmarks.scoring memory DIR    peak memory of a whole grid, on a tiny model

`gpu` needs only DIR, torch, transformers and numpy; with --tiny it rehearses on a CPU.
The exit status is 1 if probabilities disagree.
"""

import argparse
import logging
import resource
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, Gemma3TextConfig

from anes_platform.llm.local.model import LocalModel
from anes_platform.llm.local.tokens import ChatTokenizer
from anes_platform.llm.local.tree import pack
from anes_platform.llm.options import DEFAULT_SPELLINGS
from anes_platform.llm.types import Prompt
from benchmarks.scoring_peers import matrix_product_rate, ollama_requests, transformers_forward
from benchmarks.scoring_workload import read_prompts, write_workload

# The peers read two of the three spellings, so even float32 leaves a small difference.
FLOAT32_TOLERANCE, HALF_PRECISION_TOLERANCE = 0.002, 0.02
GEMMA_12B = {
    "hidden_size": 3840,
    "intermediate_size": 15360,
    "num_hidden_layers": 48,
    "num_attention_heads": 16,
    "num_key_value_heads": 8,
    "head_dim": 256,
    "vocab_size": 262208,
}
REHEARSAL = dict(zip(GEMMA_12B, (32, 64, 6, 2, 1, 16, 49152), strict=True))


class Timing(NamedTuple):
    rate: float
    answers: dict[Prompt, np.ndarray]


def timed(name: str, run: Callable, prompts: Sequence[Prompt]) -> Timing:
    start = time.perf_counter()
    results = run(prompts)
    seconds = time.perf_counter() - start
    rate = len(prompts) / seconds
    print(f"{name:40}{len(prompts):7} prompts {seconds:7.1f} s {rate:8.2f} answers/s", flush=True)
    return Timing(rate, {p: r / r.sum() for p, r in zip(prompts, results, strict=True)})


def time_scorer(name: str, local: LocalModel, prompts: list[Prompt], bound: float) -> Timing:
    """From text to probabilities, with the share of the matrix-product bound that it reaches."""
    prompts = sorted(set(prompts))
    timing = timed(name, lambda batch: [result for _, result in local.score(batch)], prompts)
    rows = pack(map(local.tokenizer.encode_prompt, prompts), local.scorer.width)
    per_answer = sum(len(row.tokens) for row in rows) / len(prompts)
    weights = sum(p.numel() for p in local.model.get_decoder().layers.parameters())
    share = 2 * weights * per_answer * timing.rate / bound
    print(
        f"    {local.scorer.passes[0].name}, {per_answer:.0f} tokens per answer, "
        f"{share:.0%} of the matrix-product bound ({bound / 1e12:.2f} TFLOP/s)"
    )
    return timing


def compare(ours: Timing, peer: Timing, tolerance: float) -> bool:
    gaps = [np.abs(ours.answers[prompt] - answer).max() for prompt, answer in peer.answers.items()]
    agrees = bool(np.mean(gaps) <= tolerance)
    print(
        f"    the scorer is {ours.rate / peer.rate:.2f} times as fast; probabilities differ by "
        f"{np.mean(gaps):.1e} on average, {max(gaps):.1e} at most{'' if agrees else ': TOO MUCH'}"
    )
    return agrees


def warm_up(local: LocalModel, prompts: list[Prompt], size: int) -> float:
    """Check the scorer up to the longest prompt, compile it, and return the device's FLOP/s."""
    longest = max(prompts, key=lambda prompt: len(local.tokenizer.encode_prompt(prompt).tokens))
    start = time.perf_counter()
    list(local.score(sorted([*prompts[:size], longest])))
    print(f"warm-up, with any compiling: {time.perf_counter() - start:.1f} s")
    return matrix_product_rate(local.model)


def cpu(folder: Path, respondents: int) -> bool:
    from tests.llm.ollama import running_ollama, smollm_folder

    prompts = sorted(set(read_prompts(folder, respondents)))  # Ollama's best order too.
    local = LocalModel.load(smollm_folder(), "float32", DEFAULT_SPELLINGS)
    ours = time_scorer("scorer", local, prompts, warm_up(local, prompts, 2))
    report_memory()

    model = AutoModelForCausalLM.from_pretrained(smollm_folder(), dtype=torch.float32)
    forward = partial(transformers_forward, model, local.tokenizer.tokenizer, batch_size=1)
    forward(prompts[:1])
    agrees = compare(ours, timed("plain transformers", forward, prompts), FLOAT32_TOLERANCE)
    with running_ollama() as (url, name):
        ask = partial(ollama_requests, url, name)
        ask(prompts[-1:])
        ollama = timed("Ollama, prompts sorted for its cache", ask, prompts)
    return compare(ours, ollama, HALF_PRECISION_TOLERANCE) and agrees


def gpu(folder: Path, respondents: int, tiny: bool) -> bool:
    if not (tiny or torch.cuda.is_available()):
        raise SystemExit("There is no CUDA device. --tiny rehearses this benchmark on the CPU.")
    config = Gemma3TextConfig(sliding_window=1024, **(REHEARSAL if tiny else GEMMA_12B))
    torch.manual_seed(0)
    with torch.device("cpu" if tiny else "cuda"):
        model = AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).eval()
    print("CPU rehearsal" if tiny else torch.cuda.get_device_name(), "on random weights")
    tokenizer = AutoTokenizer.from_pretrained(folder)
    local = LocalModel(model, ChatTokenizer(tokenizer, None, DEFAULT_SPELLINGS))
    bound = warm_up(local, read_prompts(folder, respondents), 420)

    ours = time_scorer("scorer, Experiment 2", local, read_prompts(folder, respondents), bound)
    forward = partial(transformers_forward, model, tokenizer, batch_size=64)
    some = read_prompts(folder, min(respondents, 20))
    forward(some[:64])
    peer = timed("batched transformers, sorted by length", forward, some)
    agrees = compare(ours, peer, HALF_PRECISION_TOLERANCE)
    time_scorer("scorer, Experiment 3", local, read_prompts(folder, respondents, True), bound)
    few = min(respondents, 30)
    both = read_prompts(folder, few) + read_prompts(folder, few, True)
    time_scorer(f"scorer, {few} respondents, both", local, both, bound)
    report_memory()
    return agrees


def memory(folder: Path, respondents: int) -> bool:
    """Through the cache, at a tenth of the respondents and then at all of them."""
    from anes_platform.llm.identity import identify
    from anes_platform.llm.model import LanguageModel
    from anes_platform.llm.settings import ModelSettings
    from tests.llm.tiny import save_tiny_model

    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        settings = ModelSettings(id=str(save_tiny_model(scratch / "tiny")), min_option_mass=0)
        model = LanguageModel(settings, identify(settings, scratch), scratch)
        for size in (respondents // 10, respondents):
            prompts = read_prompts(folder, size) + read_prompts(folder, size, True)
            print(f"{len(prompts):,} prompts at {model.score(prompts).per_second:.0f} a second")
            report_memory()
    return True


def report_memory() -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"peak host memory, with any weights that it holds: {peak:.2f} GiB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("mode", choices=["prepare", "cpu", "gpu", "memory"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--respondents", type=int, help="by default 2, 300 and 3,865")
    parser.add_argument("--tiny", action="store_true")
    arguments = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    if arguments.mode == "prepare":
        write_workload(arguments.folder, arguments.data)
        return
    run, respondents = {
        "cpu": (cpu, 2),
        "gpu": (partial(gpu, tiny=arguments.tiny), 300),
        "memory": (memory, 3865),
    }[arguments.mode]
    raise SystemExit(not run(arguments.folder, arguments.respondents or respondents))


if __name__ == "__main__":
    main()
