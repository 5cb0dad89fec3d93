"""The prompts of a study's respondents."""

from collections.abc import Sequence

from anes_platform.errors import UserError
from anes_platform.evaluation.sample import Ints
from anes_platform.llm.prompts import system_message
from anes_platform.llm.types import Prompt
from anes_platform.pipeline.cleaning import connect_clean
from anes_platform.pipeline.plan import Arm, Plan
from anes_platform.study import Cell


class Prompter:
    """Writes each distinct backstory once, however many questions share it."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._backstories: dict[tuple[str, ...], dict[bytes, str]] = {}
        people = plan.samples.people
        self._sentences = {
            name: {code: variable.describe(code) for code in set(people.codes[name].tolist())}
            for name, variable in plan.study.codebook.variables.items()
        }

    def prompts(self, rows: Ints, variables: Sequence[str], user: str, size: int) -> list[Prompt]:
        written = self._backstories.setdefault(tuple(variables), {})
        sentences = [self._sentences[name] for name in variables]
        prompts = []
        for codes in self._plan.samples.people.features(rows, variables):
            if (key := codes.tobytes()) not in written:
                lines = map(dict.__getitem__, sentences, codes.tolist())
                written[key] = system_message(self._plan.study.codebook, lines)
            prompts.append(Prompt(written[key], user, size))
        return prompts

    def of_arm(self, arm: Arm) -> list[Prompt]:
        plan = self._plan
        sample = plan.samples.topics[arm.topic].scored
        variables = plan.variables(arm)
        assert variables, "prompts come after their variables are chosen"
        return self.prompts(sample.rows, variables, plan.question(arm.topic), sample.n_options)


def respondent_prompt(plan: Plan, cell: Cell, respondent_id: str) -> Prompt:
    (rows,) = (plan.samples.people.ids == respondent_id).nonzero()
    if not len(rows):
        raise UserError(f"Respondent {respondent_id} {_why_absent(plan, respondent_id)}.")
    variables = plan.study.codebook.pool_variables(cell.pool)
    n_options = plan.samples.topics[cell.topic].n_options
    return Prompter(plan).prompts(rows, variables, plan.question(cell.topic), n_options)[0]


def _why_absent(plan: Plan, respondent_id: str) -> str:
    with connect_clean(plan.study) as clean:
        query = "select exclusion from respondents where respondent_id = ?"
        found = clean.execute(query, [respondent_id]).fetchone()
    example = f"try {plan.samples.people.ids[0]}"
    if found is None:
        return f"is not in the data file; {example}"
    return f"is not in the sample ({found[0] or 'incomplete backstory'}); {example}"
