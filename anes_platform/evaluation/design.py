"""What weights, strata and sampling units mean for a variance."""

import numpy as np

from anes_platform.evaluation.sample import Floats, Ints, SurveyDesign


def variance_strata(design: SurveyDesign) -> Ints:
    """Each unit's stratum, counted from 0, after merging the strata that have one unit.

    They form one stratum together. If there is only one, it joins the stratum numbered before
    it (the first joins the second). Merging counts differences between strata as noise, so it
    errs towards wider intervals.
    """
    _, stratum, sizes = np.unique(design.unit_stratum, return_inverse=True, return_counts=True)
    lonely = np.flatnonzero(sizes == 1)
    if len(lonely):
        home = lonely[0] if len(lonely) > 1 else abs(lonely[0] - 1)
        stratum[sizes[stratum] == 1] = home
    return np.unique(stratum, return_inverse=True)[1]


def kish_size(weight: Floats) -> float:
    """The size of an unweighted sample that is as precise as one with these weights."""
    return float(weight.sum() ** 2 / (weight**2).sum()) if weight.any() else 0.0


def degrees_of_freedom(design: SurveyDesign) -> float:
    """Units less strata, over the strata that these respondents reach, but no more than
    their own units or their Kish size allow."""
    stratum = variance_strata(design)
    units = np.unique(design.unit[design.weight > 0])
    spare_units = (np.bincount(stratum)[np.unique(stratum[units])] - 1).sum()
    return float(min(spare_units, len(units) - 1, kish_size(design.weight) - 1))


def variance_of_totals(values: Floats, design: SurveyDesign) -> Floats:
    """The variance of each column's sum, with units drawn with replacement within strata."""
    stratum = variance_strata(design)
    sizes = np.bincount(stratum)[stratum]
    variances = []
    for column in values.T:
        totals = np.bincount(design.unit, column, minlength=len(stratum))
        deviations = totals - np.bincount(stratum, totals)[stratum] / sizes
        variances.append((sizes / (sizes - 1) * deviations**2).sum())
    return np.array(variances)
