"""Names and numbers as a reader sees them."""

from collections.abc import Iterable

from anes_platform.report.results import FOREST

MISSING = "\N{EN DASH}"
METRIC_NAMES = {
    "jsd": "JSD",
    "log_loss": "Log loss",
    "brier": "Brier score",
    "f1": "F1",
    "cramers_v": "Cramér's V",
}
WEIGHTING_NAMES = {"none": "unweighted", "survey": "survey-weighted"}
_BASELINE_NAMES = {
    FOREST: "random forest",
    "logistic": "logistic regression",
    "marginal": "training shares",
    "constant": "constant answer",
    "random": "random answer",
}
MOST_LISTED = 6


def predictor_name(predictor: str) -> str:
    return _BASELINE_NAMES.get(predictor, predictor)


def in_prose(predictor: str) -> str:
    return f"the {_BASELINE_NAMES[predictor]}" if predictor in _BASELINE_NAMES else predictor


def label(name: str) -> str:
    """A topic's or variable's name, as a heading."""
    return name[:1].upper() + name[1:].replace("_", " ")


def number(value: float | None, style: str = ".3f") -> str:
    if value is None:
        return MISSING
    return format(value, style).replace("-", "\N{MINUS SIGN}")


def percent(share: float | None) -> str:
    return number(share, ".1%")


def interval(low: float | None, high: float | None, style: str = ".3f") -> str:
    if low is None or high is None:
        return ""
    return f"[{number(low, style)}, {number(high, style)}]"


def people(worth: float, sample_size: float) -> str:
    """A survey can vouch for no more people than it has."""
    if worth >= sample_size:
        return f"{sample_size:,.0f}+"
    return "under 1" if worth < 1 else f"{worth:,.0f}"


def count(size: int, noun: str) -> str:
    return f"{size:,} {noun}{'' if size == 1 else 's'}"


def span(sizes: Iterable[int]) -> str:
    ordered = sorted(sizes)
    return " to ".join(dict.fromkeys([f"{ordered[0]:,}", f"{ordered[-1]:,}"]))


def listed(names: Iterable[str]) -> str:
    *first, last = distinct = list(dict.fromkeys(names))
    if len(distinct) > MOST_LISTED:
        first, last = distinct[: MOST_LISTED - 1], f"{len(distinct) - MOST_LISTED + 1} more"
    return f"{', '.join(first)} and {last}" if first else last
