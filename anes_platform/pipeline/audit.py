"""Whether a model's scored answers match its written ones, and survive reversing the options."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from anes_platform.llm.model import LanguageModel
from anes_platform.llm.options import parse_answer
from anes_platform.llm.types import Prompt
from anes_platform.pipeline.plan import Plan
from anes_platform.pipeline.predictions import list_column, matrix
from anes_platform.pipeline.prompting import Prompter
from anes_platform.pipeline.samples import seeded_sample
from anes_platform.study import Cell


def prompts(plan: Plan, prompter: Prompter, cell: Cell, is_reversed: bool = False) -> list[Prompt]:
    settings, sample = plan.study.settings, plan.samples.topics[cell.topic].scored
    # A pool's topics audit the same people, so that each backstory is read once.
    audited = seeded_sample(sample.ids, settings.audit_respondents, (settings.seed, cell.pool))
    variables = plan.study.codebook.pool_variables(cell.pool)
    question = plan.question(cell.topic, is_reversed)
    return prompter.prompts(sample.rows[audited], variables, question, sample.n_options)


def run(
    plan: Plan, prompter: Prompter, name: str, model: LanguageModel, cells: Sequence[Cell]
) -> None:
    missing = [cell for cell in cells if plan.audit_key(name, cell) not in plan.store]
    asked = {cell: prompts(plan, prompter, cell) for cell in missing}
    forward = [prompt for cell in missing for prompt in asked[cell]]
    backward = [p for cell in missing for p in prompts(plan, prompter, cell, is_reversed=True)]
    scored, rescored = model.score(forward).probabilities, model.score(backward).probabilities
    texts, start = model.generate(forward), 0
    for cell in missing:
        size = plan.samples.topics[cell.topic].n_options
        rows = slice(start, start := start + len(asked[cell]))
        columns = {
            "written": pa.array([parse_answer(text, size) for text in texts[rows]], pa.int64()),
            "forward": list_column(scored[rows, :size]),
            "backward": list_column(rescored[rows, :size][:, ::-1]),
        }
        plan.store.write(plan.audit_key(name, cell), pa.table(columns))


def summary(plan: Plan, name: str) -> pd.DataFrame:
    """A row per topic, over the pools that have been audited."""
    rows = []
    for topic in plan.study.topics:
        keys = [plan.audit_key(name, cell) for cell in plan.study.cells([topic])]
        tables = [plan.store.read(key) for key in keys if key in plan.store]
        if not sum(map(len, tables)):
            continue
        audited = pa.concat_tables(tables)
        forward, backward = matrix(audited["forward"]), matrix(audited["backward"])
        written = audited["written"].to_numpy()
        rows.append(
            {
                "predictor": name,
                "topic": topic,
                "n": len(audited),
                "readable": np.mean(~np.isnan(written)),
                "agreement": np.mean(written == forward.argmax(axis=1)),
                "reversal_shift": np.abs((forward - backward).mean(axis=0)).sum() / 2,
            }
        )
    return pd.DataFrame(rows)
