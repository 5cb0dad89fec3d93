import numpy as np
import pandas as pd
import pytest

from anes_platform.survey.synthetic import is_synthetic, write_synthetic


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    path = tmp_path_factory.mktemp("synthetic") / "sample.csv"
    write_synthetic(path, rows=20_000)
    return path


def test_the_seed_decides_the_file(tmp_path):
    for name, seed in (("a", 1), ("b", 1), ("c", 2)):
        write_synthetic(tmp_path / name, rows=50, seed=seed)
    a, b, c = ((tmp_path / name).read_bytes() for name in "abc")
    assert a == b != c


def test_the_file_says_that_it_is_synthetic(tmp_path, sample, anes2020, read):
    assert is_synthetic(read(sample, anes2020))
    rows = pd.read_csv(sample, nrows=20)
    rows.to_parquet(tmp_path / "converted.parquet")
    assert is_synthetic(read(tmp_path / "converted.parquet", anes2020))
    rows.assign(version="ANES2020TimeSeries_20220210").to_csv(tmp_path / "other.csv")
    assert not is_synthetic(read(tmp_path / "other.csv", anes2020))


def test_weights_are_blank_for_the_panel_and_without_a_post_interview(sample, anes2020, read):
    frame = read(sample, anes2020).to_pandas()
    unweighted = (frame["V200003"] == 2) | frame["V202337"].isin([-6, -7])
    assert frame["design_weight"].isna().equals(unweighted)
    assert set(frame.groupby("design_stratum")["design_unit"].nunique()) == {2}


def test_shares_and_correlations_are_like_the_real_ones(sample, shared, anes2020):
    columns = [item.column for item in [*anes2020.variables.values(), *anes2020.topics.values()]]
    real, made = (pd.read_csv(p)[columns] for p in (shared("data/anes2020_extract.csv"), sample))
    for column in columns:
        shares = [frame[column].value_counts(normalize=True) for frame in (real, made)]
        assert shares[0].sub(shares[1], fill_value=0).abs().max() < 0.02, column
    pairs = np.triu_indices(len(columns), 1)
    real_r, made_r = (f.where((f >= 0) & (f < 99)).corr().to_numpy()[pairs] for f in (real, made))
    assert np.corrcoef(real_r, made_r)[0, 1] > 0.95
    assert np.abs(real_r - made_r).mean() < 0.04
