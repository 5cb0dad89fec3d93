"""Time by step and peak memory of a full study outside its model, on synthetic surveys.

python -m benchmarks.scale --rows 8300 --topics 10

The model's back end is replaced by one that answers at once with noise. Prompts, the answer cache
and everything downstream are the product's.
"""

import argparse
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import psutil
import yaml

from anes_platform import api
from anes_platform.defs.instance import open_instance
from anes_platform.llm.model import LanguageModel
from anes_platform.llm.types import Prompt, Selection
from anes_platform.study import Study
from anes_platform.survey.loading import load_codebook
from anes_platform.survey.synthetic import write_synthetic


class Noise:
    generator = np.random.default_rng(0)

    def score(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, np.ndarray]]:
        return enumerate(self.generator.dirichlet(np.ones(3), len(prompts)))

    def select(self, requests: Sequence[Selection]) -> Iterator[tuple[int, tuple[str, ...]]]:
        for number, request in enumerate(requests):
            size = 1 if request.one_per_group else 3
            picks = [self.generator.choice(group, size, replace=False) for group in request.groups]
            yield number, tuple(np.concatenate(picks).tolist())

    def generate(self, prompts: Sequence[Prompt]) -> Iterator[tuple[int, str]]:
        return enumerate(["1"] * len(prompts))

    def close(self) -> None:
        pass


def write_study(folder: Path, rows: int, n_topics: int) -> None:
    """Topics beyond the codebook's ten repeat them, under other columns and wording."""
    write_synthetic(folder / "survey.csv", rows)
    data, originals = pd.read_csv(folder / "survey.csv"), load_codebook("anes2020").topics
    topics, columns = {}, {}
    for number in range(len(originals), n_topics):
        topic = list(originals.values())[number % len(originals)]
        changes = {"column": f"T{number}", "question": f"{number}. {topic.question}"}
        topics[f"topic_{number}"] = topic.model_dump() | changes
        columns[f"T{number}"] = data[topic.column]
    pd.concat([data, pd.DataFrame(columns)], axis=1).to_csv(folder / "survey.csv", index=False)
    (folder / "codebook.yaml").write_text(yaml.safe_dump({"extends": "anes2020", "topics": topics}))
    model = {"id": "noise", "server": "http://127.0.0.1:1"}  # Never called.
    settings = {"data": "survey.csv", "codebook": "codebook.yaml", "models": [model]}
    (folder / "study.yaml").write_text(yaml.safe_dump(settings))


def watch_memory(readings: list[tuple[float, int]]) -> None:
    """Of this process and its children together."""
    while True:
        with suppress(psutil.Error):
            family = [psutil.Process(), *psutil.Process().children(recursive=True)]
            readings.append((time.time(), sum(process.memory_info().rss for process in family)))
        time.sleep(0.1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=8300)
    parser.add_argument("--topics", type=int, default=10)
    arguments = parser.parse_args()
    readings: list[tuple[float, int]] = []
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        write_study(folder, arguments.rows, arguments.topics)
        threading.Thread(target=watch_memory, args=(readings,), daemon=True).start()
        start = time.time()
        with patch.object(LanguageModel, "_load", lambda _: Noise()):
            api.run(folder)
        spans = {"whole run": (start, start := time.time())}
        api.run(folder)
        spans["nothing to do"] = (start, time.time())
        with open_instance(Study.open(folder)) as instance:
            steps = instance.get_run_step_stats(instance.get_runs()[0].run_id)
        spans = {step.step_key: (step.start_time, step.end_time) for step in steps} | spans
        print(api.sql(folder, "select count(*) as predictions from predictions").to_string())
    for name, (start, end) in spans.items():
        peak = max((size for moment, size in readings if start <= moment <= end), default=0)
        if end - start >= 0.5:
            print(f"{name:28}{end - start:8.1f} s{peak / 1e9:7.2f} GB")


if __name__ == "__main__":
    main()
