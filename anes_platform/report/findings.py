"""What the tables say, in sentences that claim no more than their intervals do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from anes_platform.report.results import AS_IN_THE_PAPER, FOREST, Results, Row, calibrated, grouped
from anes_platform.report.tallies import tallies
from anes_platform.report.wording import (
    METRIC_NAMES,
    count,
    in_prose,
    listed,
    number,
    people,
    predictor_name,
    span,
)

# About the JSD of asking 100 people: above it, sampling noise hides differences that matter.
HIGH_NOISE_FLOOR = 0.05
SUBJECTS = {
    "jsd": ("Answer shares", "matching answer shares"),
    "log_loss": ("Each person's probabilities", "giving each person's answer a high probability"),
    "f1": ("Each person's likeliest answer", "picking each person's answer"),
}


@dataclass(frozen=True)
class Finding:
    subject: str
    headline: str
    evidence: Sequence[str]


def findings(results: Results) -> list[Finding]:
    """Nothing is found until something has been scored."""
    summed = grouped(tallies(results), "weighting", "metric")
    floors = results.rows(
        """select avg(noise_floor) as floor from (
            select max(noise_floor) as noise_floor from metrics
            where weighting = 'none' group by topic
        ) having floor is not null"""
    )
    floor = floors[0]["floor"] if floors else None
    is_small = floor is not None and floor > HIGH_NOISE_FLOOR
    contests = [
        finding
        for metric in SUBJECTS
        for finding in _contest(results, summed.get(("none", metric), []), is_small)
    ]
    precision = [] if floor is None else [_precision(results, floor, is_small)]
    rest = [
        *contests[:1],
        *_worth(results),
        *contests[1:],
        *_calibration(results, summed.get(("none", "jsd"), []), is_small),
        *_weighted(results, summed.get(("survey", "jsd"), []), is_small),
        *_paper_scoring(results),
    ]
    return [*precision, *rest] if is_small else [*rest, *precision]


def _challengers(results: Results, summed: list[Row]) -> list[Row]:
    """The models against the forest or, with no model, logistic regression against it."""
    names = results.models or ["logistic"]
    return [row for row in summed if row["predictor"] in names and row["opponent"] == FOREST]


def _contest(results: Results, summed: list[Row], is_small: bool) -> Iterator[Finding]:
    if challengers := _challengers(results, summed):
        subject, task = SUBJECTS[challengers[0]["metric"]]
        yardstick = [row for row in summed if row["predictor"] == FOREST]
        verdict = _verdict(challengers, in_prose(FOREST), is_small)
        yield Finding(subject, f"At {task}, {verdict}.", [*map(_score, challengers + yardstick)])


def _verdict(pairs: list[Row], opponent: str, is_small: bool, kind: str = "models") -> str:
    return _clauses([row | {"outcome": _outcome(row, is_small)} for row in pairs], kind, opponent)


def _clauses(outcomes: list[Row], kind: str, opponent: str = "") -> str:
    """Each outcome once, with the predictors that had it."""

    def names(rows: list[Row]) -> str:
        if len(rows) == len(outcomes) > 2:
            return f"the {len(rows)} {kind}"
        return listed(in_prose(row["predictor"]) for row in rows)

    return "; ".join(
        outcome.format(own=names(rows), other=opponent)
        for outcome, rows in grouped(outcomes, "outcome").items()
    )


def _outcome(pair: Row, is_small: bool) -> str:
    if not pair["tested"]:
        return "the sample is too small to test {own} against {other}"
    if pair["better"] and pair["worse"]:
        return "{own} beat {other} in some cells and lost in others"
    if not (decided := pair["better"] or pair["worse"]):
        sample = "the sample is too small to" if is_small else "this sample cannot"
        return sample + " tell {own} from {other}"
    winner = "{own} beat {other}" if pair["better"] else "{other} beat {own}"
    if decided == pair["cells"]:
        return f"{winner} in every cell" if decided > 1 else f"{winner} in the one cell scored"
    return f"{winner} in {'most' if decided > pair['cells'] / 2 else 'some'} cells"


def _score(pair: Row) -> str:
    name = predictor_name(pair["predictor"])
    name = name if name == pair["predictor"] else name.capitalize()
    record = [f"{side} in {pair[side]}" for side in ("better", "worse") if pair[side]]
    cells = count(pair["cells"], "cell")
    undecided = f"{'no clear difference' if pair['tested'] else 'not tested'} in {cells}"
    tally = f"{' and '.join(record)} of {cells}" if record else undecided
    return (
        f"{name} against {predictor_name(pair['opponent'])}: {tally}. Mean {_metric(pair)} "
        f"{number(pair['mean_estimate'])} against {number(pair['mean_opponent_estimate'])}."
    )


def _metric(pair: Row) -> str:
    name = METRIC_NAMES[pair["metric"]]
    return name if name.isupper() else name.lower()


def _calibration(results: Results, summed: list[Row], is_small: bool) -> Iterator[Finding]:
    versions = [*map(calibrated, results.models)]
    pairs = [row for row in summed if row["predictor"] in versions]
    if against_itself := [row for row in pairs if row["opponent"] in results.models]:
        verdict = _verdict(
            against_itself, "the uncalibrated version", is_small, "calibrated models"
        )
        yield Finding(
            "Calibration",
            f"At matching answer shares, {verdict}.",
            [
                "A calibrated model has learned from real answers in the other folds.",
                *(_score(row) for row in pairs if row["opponent"] != "marginal"),
            ],
        )


def _weighted(results: Results, summed: list[Row], is_small: bool) -> Iterator[Finding]:
    if challengers := _challengers(results, summed):
        verdict = _verdict(challengers, in_prose(FOREST), is_small)
        yield Finding(
            "With survey weights",
            f"At matching weighted shares, {verdict}.",
            [*map(_score, challengers)],
        )


def _worth(results: Results) -> Iterator[Finding]:
    rows = results.rows(
        """select
            predictor, count(*) as cells, min(n) as n, median(worth_people) as worth,
            median(worth_low) as low, median(worth_high) as high
        from metrics
        where variables = 'all' and weighting = 'none' and worth_people is not null
        group by predictor"""
    )
    rows = results.of_models(results.in_order(rows, "predictor"))
    if rows:
        clauses = _clauses([row | {"outcome": _worth_outcome(row)} for row in rows], "models")
        yield Finding("Worth in people", f"In the median cell, {clauses}.", [*map(_size, rows)])


def _worth_outcome(row: Row) -> str:
    low, high = round(row["low"]), round(row["high"])
    if row["high"] >= row["n"] and low < 2:
        return "the sample is too small to tell what the shares of {own} are worth"
    if row["high"] >= row["n"]:
        size = f"at least {low:,} people"
    elif high <= 1:
        size = "no more than one person"
    else:
        size = f"{span([low, high])} people" if row["low"] >= 1 else f"at most {high:,} people"
    return f"the shares of {{own}} are worth {size} asked at random"


def _size(row: Row) -> str:
    worth, low, high = (people(row[column], row["n"]) for column in ("worth", "low", "high"))
    return (
        f"{row['predictor']}: as close to the real shares as a random sample of {worth}, with a "
        f"95% interval of {low} to {high} (medians over {count(row['cells'], 'cell')})."
    )


def _paper_scoring(results: Results) -> Iterator[Finding]:
    [forest] = results.rows(
        f"""select count(*) as cells, avg(paper.estimate) as paper, avg(own.estimate) as expected
        from (from metrics where {AS_IN_THE_PAPER} and metric = 'jsd') as paper
        join metrics as own using (predictor, variables, topic, pool, weighting, metric)
        where predictor = '{FOREST}' and own.readout = 'expected'"""
    )
    models = results.rows(
        """select
            predictor, count(*) as cells, avg(estimate) as own, avg(opponent_estimate) as forest
        from experiment_4 where metric = 'jsd' and gain is not null group by all order by all"""
    )
    if forest["paper"] is not None:
        yield Finding(
            "The paper's scoring",
            f"The forest's mean JSD is {number(forest['paper'])} as the paper reads it out, and "
            f"{number(forest['expected'])} with its probabilities averaged.",
            [
                "The paper counts the forest's likeliest answers but a model's random draws. "
                "Likeliest answers overstate the majority, so that comparison is not like for "
                "like.",
                *(
                    f"{row['predictor']} against random forest, the paper's way: mean "
                    f"JSD {number(row['own'])} against {number(row['forest'])} over "
                    f"{count(row['cells'], 'cell')}."
                    for row in models
                ),
            ],
        )


def _precision(results: Results, floor: float, is_small: bool) -> Finding:
    headline = f"Even a perfect predictor would score a JSD of about {number(floor)} here."
    if is_small:
        headline = f"The sample is too small to tell close predictors apart. {headline}"
    sizes = span(results.sample_sizes.values())
    evidence = f"This noise floor comes from scoring {sizes} respondents per topic in three folds."
    return Finding("Precision", headline, [evidence])
