"""The people whom a topic's predictors are scored on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from anes_platform.errors import UserError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

N_FOLDS = 3


class TooFewRespondents(UserError):
    """The sample is too small for one estimate. The message is the reason to show in its place."""


@dataclass(frozen=True)
class SurveyDesign:
    """`weight` and `unit` go by respondent; `unit_stratum` by unit of the whole survey."""

    weight: Floats
    unit: Ints
    unit_stratum: Ints


@dataclass(frozen=True)
class Sample:
    """Answers and folds count from 0. A small sample may leave a fold empty."""

    topic: str
    ids: list[str]
    actual: Ints
    fold: Ints
    n_options: int
    design: SurveyDesign | None = None
