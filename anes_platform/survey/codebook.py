"""What a codebook says about one survey, and the rules that make it consistent."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import Annotated, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    FiniteFloat,
    ValidationInfo,
    field_validator,
    model_validator,
)

from anes_platform.survey.wording import Wording, check_placeholders
from anes_platform.yaml_files import Mistake, suggest

MIN_OPTIONS, MAX_OPTIONS = 2, 20
MAX_VARIABLES = 500
MAX_TOPICS = 1000
MAX_GROUPS_WITHOUT_POOLS = 6
ID_COLUMN = "respondent_id"
DESIGN_COLUMNS = {"weight": "design_weight", "stratum": "design_stratum", "unit": "design_unit"}


def _identifier(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_]{1,64}", name):
        raise ValueError(
            f"{name!r} can't be a name, since names become file names. "
            "Use up to 64 unaccented letters, digits and underscores."
        )
    return name


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("this is blank. Fill it in.")
    return text.strip()


Name = Annotated[str, AfterValidator(_identifier)]
Text = Annotated[str, AfterValidator(_not_blank)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Design(Strict):
    weight: Text
    stratum: Text | None = None
    unit: Text | None = None


class Exclusion(Strict):
    """Leaves out those with one of `codes`. `labels` serves files that hold labels, not codes."""

    column: Text
    codes: list[int]
    reason: Text
    labels: dict[int, Text] = {}


class Refusal(Strict):
    """A release that must not be used, known by text in a column that an extract may lack."""

    column: Text
    contains: Text
    reason: Text


class Item(Strict):
    """One column of the survey. A loaded item's `missing` includes the codebook's own."""

    column: Text
    codes: dict[int, Text] = {}
    missing: dict[int, Text] = {}

    @model_validator(mode="after")
    def _check_missing(self) -> Self:
        if both := sorted(self.codes.keys() & self.missing.keys()):
            raise Mistake(
                "this code is under `codes` too. Keep one of the two.", "missing", both[0]
            )
        return self

    def _check_listed(self, codes: Iterable[int], *place: str | int) -> None:
        for code in codes:
            if code not in self.codes:
                raise Mistake(f"{code} is not under `codes`. Add it there, or remove it.", *place)


class Variable(Item):
    group: str
    description: Text
    sentence: str = ""
    phrases: dict[int, Text] = {}
    sentences: dict[int, Text] = {}
    range: tuple[FiniteFloat, FiniteFloat] | None = None

    @model_validator(mode="after")
    def _check_sentences(self) -> Self:
        if not self.codes and not self.range:
            raise Mistake("give its `codes`, or a `range: [lowest, highest]` if it is a number.")
        if self.range and self.range[0] > self.range[1]:
            raise Mistake("put the lowest value first.", "range")
        for field in ("phrases", "sentences"):
            self._check_listed((c for c in getattr(self, field) if not self.in_range(c)), field)
        unsaid = [code for code in self.codes if code not in self.sentences]
        if self.sentence:
            check_placeholders(self.sentence, ["answer"], [], "sentence")
        elif self.range or unsaid:
            what = "its numbers have" if self.range else f"code {unsaid[0]} has"
            raise Mistake(f"{what} no sentence. Add one, such as `sentence: You are {{answer}}.`")
        return self

    def in_range(self, value: float) -> bool:
        return self.range is not None and self.range[0] <= value <= self.range[1]

    def describe(self, code: float) -> str:
        """The backstory sentence for one answer."""
        if code in self.sentences:
            return self.sentences[int(code)]
        phrases: dict[float, str] = {**self.codes, **self.phrases}  # type: ignore[dict-item]
        return self.sentence.strip().replace("{answer}", phrases.get(code, f"{code:.15g}"))


class Option(Strict):
    label: Text
    codes: list[int]


class Topic(Item):
    """A question to predict. A loaded topic always has its `title` and `options`."""

    title: str = ""
    question: Text
    options: list[Option] = []

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        if not self.codes:
            raise Mistake("give its `codes`, each with its label, such as `1: Favor`.")
        labels = [option.label for option in self.options] or list(self.codes.values())
        _check_labels(labels, "options" if self.options else "codes")
        for index, option in enumerate(self.options):
            if not option.codes:
                raise Mistake("give this option at least one code.", "options", index)
            self._check_listed(option.codes, "options", index)
        uses = Counter(code for option in self.options for code in option.codes)
        for code in self.codes:
            if self.options and uses[code] != 1:
                fix = "Put it in exactly one, or move it to `missing`."
                raise Mistake(f"code {code} is in {uses[code]} options. {fix}", "options")
        return self


def _check_labels(labels: Sequence[str], place: str) -> None:
    merge = "merge codes under `options`"
    if not MIN_OPTIONS <= len(labels) <= MAX_OPTIONS:
        limit = f"a question takes {MIN_OPTIONS} to {MAX_OPTIONS} options, not {len(labels)}."
        raise Mistake(f"{limit} Add answers, or {merge}.", place)
    if twice := _repeated(labels):
        raise Mistake(f"two options read {twice!r}. Reword one, or {merge}.", place)


def _repeated(names: Iterable[str]) -> str | None:
    """The first name that comes again, in any case."""
    seen = set()
    for name in names:
        if name.casefold() in seen:
            return name
        seen.add(name.casefold())
    return None


AnyItem = TypeVar("AnyItem", bound=Item)


class Codebook(Strict):
    name: Text
    citation: str = ""
    id: Text | None = None
    design: Design | None = None
    refuse: list[Refusal] = []
    exclude: list[Exclusion] = []
    missing: dict[int, Text] = {}
    prompt: Wording = Wording()
    groups: dict[Name, Text]
    pools: list[str] = []
    variables: dict[Name, Variable]
    topics: dict[Name, Topic]

    @property
    def pool_names(self) -> list[str]:
        """The listed pools, or else every combination of groups."""
        sizes = range(1, len(self.groups) + 1)
        return self.pools or [
            "+".join(p) for size in sizes for p in combinations(self.groups, size)
        ]

    @property
    def full_pool(self) -> str:
        return "+".join(self.groups)

    def pool_variables(self, pool: str) -> list[str]:
        groups = pool.split("+")
        return [name for name, variable in self.variables.items() if variable.group in groups]

    @field_validator("pools")
    @classmethod
    def _spell_pools(cls, pools: list[str], info: ValidationInfo) -> list[str]:
        """Write each pool's groups in the codebook's order, so that a pool has one name."""
        if "groups" not in info.data:
            return pools
        groups, spelt = info.data["groups"], []
        for index, pool in enumerate(pools):
            parts = [part.strip() for part in pool.split("+")]
            for part in parts:
                if part not in groups:
                    raise Mistake(f"unknown group {part!r}. {suggest(part, groups)}", index)
            spelt.append("+".join(group for group in groups if group in parts))
        return list(dict.fromkeys(spelt))

    @field_validator("variables", "topics")
    @classmethod
    def _share_missing(cls, items: dict[str, AnyItem], info: ValidationInfo) -> dict[str, AnyItem]:
        """Give each item the codebook's missing codes, except those that it lists itself."""
        completed = {}
        for name, item in items.items():
            listed = item.codes.keys() | item.missing.keys()
            shared = {c: why for c, why in info.data.get("missing", {}).items() if c not in listed}
            if isinstance(item, Variable) and (inside := list(filter(item.in_range, shared))):
                raise Mistake(
                    f"the codebook's missing code {inside[0]} lies in this range. List it under "
                    "this variable's `missing`, or under its `codes` if it is an answer here.",
                    name,
                    "range",
                )
            completed[name] = item.model_copy(update={"missing": shared | item.missing})
        return completed

    @field_validator("topics")
    @classmethod
    def _complete_topics(cls, topics: dict[str, Topic]) -> dict[str, Topic]:
        completed = {}
        for name, topic in topics.items():
            title = topic.title or name.replace("_", " ").capitalize()
            plain = [Option(label=label, codes=[code]) for code, label in topic.codes.items()]
            update = {"title": title, "options": topic.options or plain}
            completed[name] = topic.model_copy(update=update)
        return completed

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for section, most in (("variables", MAX_VARIABLES), ("topics", MAX_TOPICS)):
            if not 1 <= (count := len(getattr(self, section))) <= most:
                raise Mistake(f"give 1 to {most} {section}, not {count}.", section)
        if twice := _repeated([*self.variables, *self.topics]):
            section = "topics" if twice in self.topics else "variables"
            raise Mistake("another variable or topic has this name. Rename one.", section, twice)
        if twice := _repeated(self.groups):
            raise Mistake("another group has this key. Rename one.", "groups", twice)
        return self

    @model_validator(mode="after")
    def _check_groups(self) -> Self:
        for name, variable in self.variables.items():
            if variable.group not in self.groups:
                fix = suggest(variable.group, self.groups)
                raise Mistake(
                    f"unknown group {variable.group!r}. {fix}", "variables", name, "group"
                )
        for group in self.groups:
            if not self.pool_variables(group):
                raise Mistake(
                    "no variable is in this group. Add one, or remove it.", "groups", group
                )
        if len(self.groups) > MAX_GROUPS_WITHOUT_POOLS and not self.pools:
            count = 2 ** len(self.groups) - 1
            raise Mistake(f"these make {count:,} pools. List those to run under `pools`.", "groups")
        return self

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        uses: dict[tuple[str | int, ...], str] = {
            **{("variables", name): item.column for name, item in self.variables.items()},
            **{("topics", name): item.column for name, item in self.topics.items()},
            **{("exclude", index): rule.column for index, rule in enumerate(self.exclude)},
        }
        backstory = {item.column.casefold(): name for name, item in self.variables.items()}
        spellings: dict[str, str] = {}
        for place, column in uses.items():
            key = column.casefold()
            if place[0] == "topics" and key in backstory:
                problem = (
                    f"{column} is also the variable {backstory[key]!r}, so the backstory would "
                    "give the answer away. Remove the topic or the variable."
                )
            elif key in (ID_COLUMN, *DESIGN_COLUMNS.values()):
                problem = f"the name {column} is reserved. Rename the column in the data file."
            elif spellings.setdefault(key, column) != column:
                problem = f"this column is spelt {spellings[key]} elsewhere. Spell both alike."
            else:
                continue
            raise Mistake(problem, *place, "column")
        return self
