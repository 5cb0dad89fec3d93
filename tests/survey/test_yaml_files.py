import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, ConfigDict, Field, field_validator

from anes_platform.errors import UserError
from anes_platform.yaml_files import MAX_BYTES, dump_yaml, load_yaml, suggest


class Server(BaseModel):
    model_config = ConfigDict(extra="forbid")
    address: str
    retries: int = Field(default=1, ge=0)

    @field_validator("address")
    @classmethod
    def _has_scheme(cls, address):
        if "://" not in address:
            raise ValueError("start it with http://")
        return address


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid")
    words: list[str] = []
    servers: dict[str, list[Server]] | None = None
    labels: dict[int, str] = {}
    rate: float = 0
    loud: bool = False


def test_text_stays_as_typed_and_types_convert(write):
    text = "words: [Yes, No, off, None, 010, 1.50, 1:30, 2020-11-03]\nrate: 1e-3\nloud: yes\n"
    config = load_yaml(write(text + "labels: {010: ten}\nservers: null", "c.yaml"), Config)
    assert config.words == ["Yes", "No", "off", "None", "010", "1.50", "1:30", "2020-11-03"]
    assert (config.rate, config.loud, config.labels) == (0.001, True, {10: "ten"})
    assert config.servers is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(write, encoding):
    assert load_yaml(write("words:\r\n- é\r\n", "c.yaml", encoding), Config).words == ["é"]


def test_merged_keys_may_be_overridden(write):
    text = """servers:
      a: [&one {address: 'x://a', retries: 2}, &two {<<: *one, retries: 3}, {<<: *two}]"""
    servers = load_yaml(write(text, "c.yaml"), Config).servers["a"]
    assert [server.retries for server in servers] == [2, 3, 3]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rate: 1\nwrods: []", "line 2, at wrods: unknown key. Did you mean 'words'?"),
        (
            "servers:\n  a:\n    - retries: 1\n      adress: x://y",
            "line 4, at servers.a.0.adress: unknown key. Did you mean 'address'?",
        ),
        ("servers:\n  a:\n  - retries: 1", "line 3, at servers.a.0.address: this is required"),
        ("servers:\n  a:\n  - address: y", "line 3, at servers.a.0.address: start it with http://"),
        ("servers: {a: [{address: 'x://', retries: -1}]}", "greater than or equal to 0"),
        ("rate: 0,3", "line 1, at rate: expected a number, but found '0,3'"),
        ("words: one", "expected a list"),
        ("words:\n- a: b", "needs quotes"),
        ("rate: 1\nloud: true\nrate: 2", "line 3: 'rate' is already given on line 1"),
        ("labels:\n  1: a\n  01: b", "line 3: '01' is already given on line 2"),
        ("labels:\n\t1: a", "line 2: this is not valid YAML"),
        ("- a", "expected indented `key: value` lines"),
    ],
)
def test_a_mistake_is_one_line_with_its_place_and_fix(write, text, expected):
    path = write(text, "c.yaml")
    with pytest.raises(UserError) as raised:
        load_yaml(path, Config)
    message = str(raised.value)
    assert message.startswith(str(path))
    assert expected in message
    assert "\n" not in message


def test_unreadable_files(write, tmp_path):
    with pytest.raises(UserError, match="No such file"):
        load_yaml(tmp_path / "absent.yaml", Config)
    with pytest.raises(UserError, match="not UTF-8"):
        load_yaml(write("words: [café]", "c.yaml", "cp1252"), Config)
    with pytest.raises(UserError, match="5 MB limit"):
        load_yaml(write("#" * (MAX_BYTES + 1), "c.yaml"), Config)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.text() | st.sampled_from(["null", "~", "No", "<<", "1"])))
def test_what_is_dumped_loads_back(tmp_path_factory, words):
    path = tmp_path_factory.getbasetemp() / "dumped.yaml"
    path.write_text(dump_yaml({"words": words}), encoding="utf-8")
    assert load_yaml(path, Config).words == words


def test_suggest():
    assert suggest("PARTI", ["age", "party"]) == "Did you mean 'party'? Choose from age, party."
    assert suggest("zzz", ["age", "party"]) == "Choose from age, party."
    assert suggest("zzz", map(str, range(1771))).endswith("29 and 1,741 more.")


def test_codebooks_and_prompts_import_nothing_heavy():
    program = (
        "import sys, anes_platform.llm.prompts, anes_platform.survey.loading as loading;"
        "loading.load_codebook('anes2020');"
        "assert not {'numpy', 'pandas', 'pyarrow', 'torch'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
