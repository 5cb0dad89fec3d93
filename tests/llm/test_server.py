"""The server back end against a mock, with the faults that servers have."""

import traceback

import numpy as np
import pytest

from anes_platform.errors import LowOptionMass, UserError
from anes_platform.llm.options import parse_answer
from tests.llm.mock_server import MockServer, expected
from tests.llm.reference import GROUPS, SELECTIONS, survey

PROMPTS = survey()


@pytest.fixture
def server():
    with MockServer() as mock:
        yield mock


@pytest.fixture
def connect(server, open_model):
    return lambda **settings: open_model("mock", server=server.url, **settings)


def largest_error(model, prompts):
    rows = zip(prompts, model.score(prompts).probabilities, strict=True)
    return max(np.abs(row[: p.n_options] - expected(p.system, p.user)).max() for p, row in rows)


@pytest.mark.parametrize("continues", [True, False])
@pytest.mark.parametrize("lead_in", ["", " ", "("])
def test_probabilities_are_read_where_the_number_is_written(server, connect, lead_in, continues):
    server.lead_in, server.continues, server.mass = lead_in, continues, 0.6
    assert largest_error(connect(), PROMPTS) < 1e-9
    assert connect().score(PROMPTS).option_mass == pytest.approx(0.6)


@pytest.mark.parametrize("continues", [True, False])
def test_one_does_not_collect_ten(server, connect, continues):
    server.lead_in, server.continues = "(", continues
    assert largest_error(connect(), survey(sizes=(12,))) < 1e-9


def test_an_opening_that_the_server_never_draws_is_continued_or_refused(server, connect):
    server.lead_in = server.banned = "("
    with pytest.raises(UserError, match="repetition penalty"):
        connect(concurrency=1).score(PROMPTS[:1])
    server.continues = True
    assert largest_error(connect(), PROMPTS) < 1e-9


def test_an_unlisted_option_is_bounded_not_impossible(connect):
    prompts = survey(sizes=(5,))
    for prompt, row in zip(
        prompts, connect(top_logprobs=3).score(prompts).probabilities, strict=True
    ):
        ranked = row[np.argsort(expected(prompt.system, prompt.user))]
        assert 0 < ranked[0] < ranked[-2]


def test_prompts_go_once_each_in_prefix_order(server, connect):
    connect(concurrency=1).score(PROMPTS[::-1] * 2)
    sent = [request["messages"] for request in server.requests if request.get("logprobs")]
    assert sent == [prompt.messages for prompt in sorted(PROMPTS)]
    assert connect().pending(PROMPTS + survey(ages=(99,))) == (6, None)


def test_concurrency_is_bounded(server, connect):
    server.delay = 0.05
    connect(concurrency=3).score(PROMPTS)
    assert server.most_in_flight == 3


def test_busy_and_failing_servers_are_retried(server, connect):
    server.statuses = [429, 503, 500, 429]
    assert largest_error(connect(), PROMPTS) < 1e-9


def test_answers_before_an_outage_are_kept(server, connect):
    server.statuses = [200] * 8 + [503] * 99
    with pytest.raises(UserError, match="Run again"):
        connect(concurrency=1, retries=1).score(PROMPTS)
    assert 0 < connect().pending(PROMPTS)[0] < len(PROMPTS)


@pytest.mark.parametrize(
    ("fault", "error", "cause"),
    [
        ({"logprobs": False}, UserError, "no logprobs.*samples"),
        ({"context": 12}, UserError, "truncated a prompt to 12"),
        ({"mass": 0.01}, LowOptionMass, "too little probability"),
        ({"statuses": [404] * 99}, UserError, "has the model mock"),
        ({"statuses": [307] * 99}, UserError, "exact URL"),
        ({"key": "needed"}, UserError, "api_key_env"),
    ],
)
def test_a_fault_is_explained_and_nothing_is_cached(server, connect, fault, error, cause):
    vars(server).update(fault)
    with pytest.raises(error, match=cause):
        connect(min_option_mass=0.05).score(PROMPTS)
    assert connect().pending(PROMPTS)[0] == len(PROMPTS)


def test_truncation_of_only_the_longer_prompts_is_noticed(server, connect):
    server.context = 34
    with pytest.raises(UserError, match="truncated"):
        connect(concurrency=1).score(PROMPTS)
    for prompt in PROMPTS:
        if len(f"{prompt.system} {prompt.user}".split()) > 34:
            assert connect().pending([prompt])[0] > 0


def test_a_stopped_server_is_explained(open_model):
    with MockServer() as server:
        model = open_model("mock", server=server.url, retries=0)
    with pytest.raises(UserError, match="does not answer"):
        model.score(PROMPTS)


def test_sampling_is_a_choice_with_a_cache_of_its_own(server, connect):
    server.logprobs = False
    assert 0 < largest_error(connect(samples=100), PROMPTS[:2]) < 0.15
    assert connect().pending(PROMPTS[:2])[0] > 0


def test_only_the_named_key_is_sent_and_it_is_never_shown(
    server, connect, monkeypatch, caplog, tmp_path
):
    caplog.set_level("DEBUG")
    monkeypatch.setenv("OPENAI_API_KEY", "secret-ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: ambient")
    connect().score(PROMPTS[:1])
    assert "ambient" not in "".join(map(str, server.headers))

    with pytest.raises(UserError, match="MY_KEY holds no key"):
        connect(api_key_env="MY_KEY").score(PROMPTS)
    monkeypatch.setenv("MY_KEY", "secret-mine")
    server.key = "another"
    with pytest.raises(UserError) as error:
        connect(api_key_env="MY_KEY").score(PROMPTS)
    server.key = "secret-mine"
    connect(api_key_env="MY_KEY").score(PROMPTS)
    assert "secret" not in caplog.text + "".join(traceback.format_exception(error.value))
    assert not any(b"secret" in path.read_bytes() for path in tmp_path.rglob("*.*"))


def test_prompts_pass_no_plain_http_proxy(connect, monkeypatch):
    with MockServer() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        connect().score(PROMPTS[:1])
    assert not proxy.requests


def test_selections_are_valid_although_the_replies_are_not(connect):
    for request, chosen in zip(SELECTIONS, connect().select(SELECTIONS), strict=True):
        per_group = [len(set(chosen) & set(group)) for group in GROUPS]
        assert 0 < sum(per_group) == len(chosen)
        assert per_group == [1, 1, 1] or not request.one_per_group


def test_a_server_that_ignores_the_schema(server, connect):
    server.reply = '```json\n{"selected_variables": ["\\u5b97\\u6559", "height", "age", "age", "sci'
    assert connect().select(SELECTIONS[1:2]) == [("age", "宗教")]
    with pytest.raises(UserError, match="pin the selections"):
        connect().select(SELECTIONS[:1])


def test_generation_is_greedy(connect):
    for prompt, reply in zip(PROMPTS, connect().generate(PROMPTS), strict=True):
        assert parse_answer(reply, 5) == np.argmax(expected(prompt.system, prompt.user))
