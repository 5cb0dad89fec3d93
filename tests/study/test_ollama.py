"""A study through a real Ollama agrees with the local scorer on the same weights."""

import numpy as np

from anes_platform import api
from tests.harness import anes, make_study, values
from tests.llm.ollama import SMOLLM, running_ollama


def test_ollama_and_the_local_scorer_agree(tmp_path):
    with running_ollama() as (url, name):
        models = [{"id": SMOLLM, "name": "local"}, {"id": name, "name": "served", "server": url}]
        small = {"topics": ["gun_regulation"], "pools": ["D"], "audit_respondents": 2}
        anes("run", make_study(tmp_path, models=models, respondents=8, **small))
    both = api.sql(
        tmp_path,
        """select a.probabilities as local, b.probabilities as served
        from predictions a join predictions b using (variables, topic, pool, respondent_id)
        where (variables, a.predictor, b.predictor) = ('all', 'local', 'served')""",
    )
    assert len(both) >= 7  # Of the eight, one may not have answered the topic.
    np.testing.assert_allclose(np.stack(both.served), np.stack(both.local), atol=0.02)
    assert values(tmp_path, "select distinct predictor from audits order by 1") == [
        "local",
        "served",
    ]
