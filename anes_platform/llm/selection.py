"""What makes a selection of variables valid, and how the model writes one."""

from collections.abc import Collection, Iterable

from anes_platform.llm.types import Selection

# The paper's answer format: { "selected_variables": ["a", "b"] }
FIELD = "selected_variables"


def offered(request: Selection) -> list[str]:
    return [name for group in request.groups for name in group]


def still_open(request: Selection, chosen: Collection[str]) -> list[str]:
    """The variables that may be added to those chosen."""
    return [
        name
        for group in request.groups
        if not (request.one_per_group and any(name in chosen for name in group))
        for name in group
        if name not in chosen
    ]


def is_complete(request: Selection, chosen: Collection[str]) -> bool:
    """Whether the selection may end here."""
    return not still_open(request, chosen) if request.one_per_group else bool(chosen)


def in_offered_order(request: Selection, chosen: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(chosen, key=offered(request).index))
