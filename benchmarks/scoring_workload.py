"""The prompts that benchmarks/scoring.py times, kept in a folder that a bare GPU host can read."""

import json
import random
import tempfile
from pathlib import Path

from anes_platform.llm.types import Prompt


def write_workload(folder: Path, data: Path | None) -> None:
    """Write the ANES 2020 backstories and questions, and SmolLM2's tokenizer."""
    import pandas as pd
    from transformers import AutoTokenizer

    from anes_platform.llm.prompts import system_message, user_message
    from anes_platform.survey.loading import load_codebook
    from anes_platform.survey.synthetic import write_synthetic
    from tests.llm.ollama import SMOLLM

    codebook = load_codebook("anes2020")
    with tempfile.TemporaryDirectory() as scratch:
        if not data:
            write_synthetic(data := Path(scratch, "synthetic.csv"), rows=8280)
        survey = pd.read_csv(data, usecols=[v.column for v in codebook.variables.values()])
    people = [
        {name: v.describe(row[v.column]) for name, v in codebook.variables.items()}
        for row in survey.sample(frac=1, random_state=0).to_dict("records")
        if all(
            row[v.column] in v.codes or v.in_range(row[v.column])
            for v in codebook.variables.values()
        )
    ]
    workload = {
        "system": system_message(codebook, ["{backstory}"]),
        "people": people,
        "pools": [codebook.pool_variables(pool) for pool in codebook.pool_names],
        "questions": [
            (user_message(codebook, t.question, [o.label for o in t.options]), len(t.options))
            for t in codebook.topics.values()
        ],
    }
    AutoTokenizer.from_pretrained(SMOLLM).save_pretrained(folder)
    (folder / "workload.json").write_text(json.dumps(workload))


def read_prompts(folder: Path, respondents: int, selected: bool = False) -> list[Prompt]:
    """Experiment 2's prompts by topic, pool and respondent.

    With `selected`, Experiment 3's: a seeded half of each pool stands in for the model's choice.
    """
    workload = json.loads((folder / "workload.json").read_text())
    rng = random.Random(0)
    systems: dict[tuple[str, ...], list[str]] = {}
    prompts = []
    for user, n_options in workload["questions"]:
        for pool in workload["pools"]:
            chosen = rng.sample(pool, len(pool) // 2) if selected else pool
            names = tuple(name for name in pool if name in chosen)
            systems[names] = systems.get(names) or [
                workload["system"].replace("{backstory}", "\n".join(person[n] for n in names))
                for person in workload["people"][:respondents]
            ]
            prompts += [Prompt(system, user, n_options) for system in systems[names]]
    return prompts
