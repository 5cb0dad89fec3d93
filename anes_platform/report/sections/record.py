"""How the results came about: the models' audit, the sample's attrition, methods and provenance."""

from anes_platform.report.document import Block, Cell, Part, folded, listing, pivot
from anes_platform.report.results import Results, grouped
from anes_platform.report.wording import label, percent


def audit(results: Results) -> Part:
    rows = results.rows(
        "select predictor, topic, n, readable, agreement, reversal_shift from audits"
    )
    tables = listing(
        "audit",
        "Written answers and reversed options",
        "On a seeded sample of prompts. Readable: the text that the model writes names an option. "
        "Agrees: it names the option scored as likeliest. Moves: the share of answers that changes "
        "when the options are listed in reverse, which is 0 for a model that ignores their order.",
        sorted(results.in_order(rows, "topic"), key=lambda row: row["predictor"]),
        labels={"predictor": "Model", "topic": "Topic"},
        cells={
            "Prompts": lambda row: Cell(f"{row['n']:,}"),
            "Readable": lambda row: Cell(percent(row["readable"])),
            "Agrees": lambda row: Cell(percent(row["agreement"])),
            "Moves": lambda row: Cell(percent(row["reversal_shift"])),
        },
    )
    return Part("Audit", tables)


def attrition(results: Results) -> Part:
    rows = results.rows(
        "select topic, step, respondents from sample_attrition order by step_number"
    )
    rows += [
        {"topic": topic, "step": "scored", "respondents": size}
        for topic, size in results.sample_sizes.items()
    ]
    tables = pivot(
        "attrition",
        "Respondents who remain after each step",
        "Every predictor and pool shares a topic's sample.",
        results.in_order(rows, "topic"),
        labels={"topic": "Topic"},
        across=["step"],
        headers={step: Cell(label(step)) for step in grouped(rows, "step")},
        cell=lambda row: Cell(f"{row['respondents']:,}"),
    )
    return Part("Attrition", tables)


def methods(results: Results) -> Part:
    groups = results.rows(
        """select variable_group as name, string_agg(variable, ', ' order by position) as members
        from variables where not is_topic group by name order by min(position)"""
    )
    paragraphs = {
        "Design": "The study follows Miranda and Balbi, “Simulating Public Opinion” (Entropy "
        "27(9), 923, 2025). A model is told a respondent's backstory and asked a question that the "
        "respondent has answered. A pool is a set of variable groups, and a cell is one topic with "
        "one pool. "
        + " ".join(f"Group {group['name']} holds {group['members']}." for group in groups),
        "Predictors": "Each gives a probability for every option. The random forest, logistic "
        "regression, the training shares and the constant answer learn from real answers in two "
        "of three folds, and are scored on the third. A language model sees no real answer to the "
        "topic, unless it is calibrated, which also uses the other folds only.",
        "Metrics": "The Jensen-Shannon distance between answer shares is in base 2. F1 is "
        "weighted by support. Each metric is computed within a fold, and averaged over the folds.",
        "Intervals": f"Each rests on {results.fact('study', 'bootstrap')} resamples, the same "
        "for all predictors, so differences are paired. The paper's tables keep its percentile "
        "intervals. The others are t intervals, widened for the amount by which noise inflates a "
        "distance. Weighted results use Rao-Wu replicates of the survey's design. False "
        "discoveries are controlled by Benjamini and Hochberg's method within each family of "
        "comparisons.",
    }
    if citation := results.fact("data", "citation"):
        paragraphs["Codebook" if results.is_synthetic else "Data"] = citation
    blocks: list[Block] = [Part(title, [text]) for title, text in paragraphs.items()]
    blocks += folded(
        listing(
            "provenance",
            "Provenance",
            "What these results were made from.",
            results.provenance,
            labels={"subject": "Subject", "name": "Name", "value": "Value"},
            cells={},
        )
    )
    return Part("Methods", blocks)
