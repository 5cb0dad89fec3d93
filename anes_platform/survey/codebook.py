"""What a codebook says about one survey."""

from itertools import combinations

from pydantic import BaseModel, ConfigDict


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Design(Strict):
    weight: str
    stratum: str | None = None
    unit: str | None = None


class Exclusion(Strict):
    column: str
    codes: list[int]
    reason: str


class Item(Strict):
    """One column of the survey. A loaded item's `missing` includes the codebook's own."""

    column: str
    codes: dict[int, str] = {}
    missing: dict[int, str] = {}


class Variable(Item):
    group: str
    description: str
    sentence: str = ""
    phrases: dict[int, str] = {}
    sentences: dict[int, str] = {}
    range: tuple[float, float] | None = None

    def describe(self, code: float) -> str:
        """The backstory sentence for one answer."""
        if code in self.sentences:
            return self.sentences[int(code)]
        phrase = {**self.codes, **self.phrases}.get(code, f"{code:.15g}")
        return self.sentence.replace("{answer}", phrase)


class Option(Strict):
    label: str
    codes: list[int]


class Topic(Item):
    """A question to predict. A loaded topic always has its `title` and `options`."""

    title: str = ""
    question: str
    options: list[Option] = []


class Wording(Strict):
    date: str = ""


class Codebook(Strict):
    name: str
    citation: str = ""
    id: str | None = None
    design: Design | None = None
    exclude: list[Exclusion] = []
    missing: dict[int, str] = {}
    prompt: Wording = Wording()
    groups: dict[str, str]
    variables: dict[str, Variable]
    topics: dict[str, Topic]

    @property
    def pool_names(self) -> list[str]:
        sizes = range(1, len(self.groups) + 1)
        return ["+".join(pool) for size in sizes for pool in combinations(self.groups, size)]

    @property
    def full_pool(self) -> str:
        return "+".join(self.groups)

    def pool_variables(self, pool: str) -> list[str]:
        groups = pool.split("+")
        return [name for name, variable in self.variables.items() if variable.group in groups]
