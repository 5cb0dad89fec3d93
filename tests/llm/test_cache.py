"""The answer cache, under damage, kills and several writers."""

import hashlib
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest

from anes_platform.storage import answers
from anes_platform.storage.answers import KEY, AnswerCache

# NumPy's byte strings end at trailing zeros, so some keys have them.
KEYS = np.array(
    [hashlib.md5(bytes([i])).digest() for i in range(40)] + [b"", b"a", b"a\0b", b"\0a"], KEY
)


@pytest.fixture
def cache(tmp_path):
    return AnswerCache(tmp_path, pa.int64())


def entries(places):
    return [(KEYS[i], i) for i in places]


def test_values_come_back_by_key_and_the_oldest_counts(cache):
    cache.write(entries(range(1, 44)))
    cache.write([(KEYS[5], -1)])
    order = np.random.default_rng(0).permutation(44)
    assert cache.read(KEYS[order]).to_pylist() == [i or None for i in order]


@pytest.mark.parametrize("where", [0.0, 0.1, 0.5, 0.99])
@pytest.mark.parametrize("truncate", [True, False])
def test_a_damaged_chunk_is_dropped(cache, tmp_path, where, truncate):
    cache.write(entries([0, 1]))
    cache.write(entries([2]))
    chunk = min(tmp_path.iterdir())
    content = bytearray(chunk.read_bytes())
    at = int(where * len(content))
    content[at] ^= 1
    chunk.write_bytes(content[:at] if truncate else content)
    assert cache.read(KEYS[:3]).to_pylist() == [None, None, 2]
    assert not chunk.exists()


def test_values_before_an_error_are_kept(cache):
    def failing():
        yield from entries([0])
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cache.write(failing())
    assert cache.read(KEYS[:2]).to_pylist() == [0, None]


def test_writers_and_readers_share_a_folder(cache, monkeypatch):
    monkeypatch.setattr(answers, "FLUSH_SECONDS", 0)

    def work(start):
        cache.write(entries(range(start, 44, 2)))
        return cache.read(KEYS[start::2]).null_count

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, [0, 1, 0, 1])) == [0] * 4
    assert cache.read(KEYS).to_pylist() == list(range(44))


def test_a_killed_writer_leaves_what_it_had_flushed(cache, tmp_path):
    code = f"""
import itertools, pathlib, pyarrow
from anes_platform.storage import answers
answers.FLUSH_SECONDS = 0.01
cache = answers.AnswerCache(pathlib.Path({str(tmp_path)!r}), pyarrow.int64())
cache.write((b"%d" % i, i) for i in itertools.count())
"""
    with subprocess.Popen([sys.executable, "-c", code]) as writer:
        while len(list(tmp_path.glob("*.parquet"))) < 3 and writer.poll() is None:
            time.sleep(0.01)
        writer.kill()
    assert cache.read(np.array([b"0", b"1", b"2"], KEY)).to_pylist() == [0, 1, 2]
