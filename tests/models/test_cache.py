import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from harness.errors import UnavailableError
from harness.models.cache import STEP, Cache, cache_dir, cached

KEYS = [(f"private text {number}", "x") for number in range(3 * STEP)]


class Lengths:
    """A computation that records what it was asked, and is interrupted after `limit` keys."""

    def __init__(self, limit=None):
        self.asked, self.limit = [], limit

    def __call__(self, keys):
        for key in keys:
            if len(self.asked) == self.limit:
                raise KeyboardInterrupt
            self.asked.append(key)
            yield [len(part) for part in key]


def lengths(keys):
    return list(Lengths()(keys))


@pytest.fixture
def cache(tmp_path):
    return Cache(tmp_path / "new" / "cache.sqlite")


def test_each_distinct_key_is_computed_once_and_order_is_kept(cache):
    keys, compute = [("ab", "c"), ("z",), ("a", "bc"), ("ab", "c"), ("\ud800",)], Lengths()
    assert cached(cache, "n", keys, compute) == cached(cache, "n", keys, compute) == lengths(keys)
    assert sorted(compute.asked) == sorted(set(keys))


def test_namespaces_are_apart_and_null_is_a_value(cache):
    assert cached(cache, "one", [("a",)], lambda keys: [None]) == [None]
    assert cached(cache, "two", [("a",)], lambda keys: [2]) == [2]
    assert cached(cache, "one", [("a",)], lambda keys: [3]) == [None]


def test_values_have_the_same_form_without_a_cache():
    assert cached(None, "n", [("a",)], lambda keys: [(1, 2)]) == [[1, 2]]


def test_an_interrupted_run_resumes(cache):
    with pytest.raises(KeyboardInterrupt):
        cached(cache, "n", KEYS, Lengths(limit=2 * STEP + 5))
    compute = Lengths()
    assert cached(cache, "n", KEYS, compute) == lengths(KEYS)
    assert len(compute.asked) == STEP


def test_keys_are_not_stored_as_text(cache):
    cached(cache, "n", KEYS, Lengths())
    assert b"private" not in cache.path.read_bytes()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + bytes(len(data) - 4096),
    ],
    ids=["replaced", "cut short", "zeroed"],
)
def test_a_damaged_file_is_rebuilt(cache, damage):
    cached(cache, "n", KEYS, Lengths())
    cache.path.write_bytes(damage(cache.path.read_bytes()))
    assert cached(cache, "n", KEYS, Lengths()) == cached(cache, "n", KEYS, Lengths(limit=0)) == lengths(KEYS)


@pytest.mark.parametrize("value", ["NULL", "'[9]'", "7", "(SELECT value FROM results WHERE rowid = 2)"])
def test_a_damaged_or_misplaced_value_is_computed_again(cache, value):
    keys, compute = [("a",), ("bb",)], Lengths()
    cached(cache, "n", keys, Lengths())
    with closing(sqlite3.connect(cache.path)) as db, db:
        db.execute(f"UPDATE results SET value = {value} WHERE rowid = 1")
    assert cached(cache, "n", keys, compute) == [[1], [2]]
    assert compute.asked == [("a",)]


def test_processes_share_one_file_even_when_it_starts_damaged(cache):
    cache.path.parent.mkdir()
    cache.path.write_bytes(b"not a database" * 100)
    script = (
        "import sys; from harness.models.cache import Cache, cached\n"
        "for n in range(30): cached(Cache(sys.argv[1]), 'n', [(sys.argv[2], str(n))], lambda keys: [n])"
    )
    workers = [subprocess.Popen([sys.executable, "-c", script, cache.path, name]) for name in "abc"]
    assert [worker.wait() for worker in workers] == [0, 0, 0]
    keys = [(name, str(n)) for name in "abc" for n in range(30)]
    assert cached(cache, "n", keys, Lengths(limit=0)) == [*range(30)] * 3


def test_an_unusable_cache_folder_says_what_to_do(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HARNESS_CACHE_DIR", str(tmp_path / "file"))
    assert cache_dir() == tmp_path / "file"
    with pytest.raises(UnavailableError, match="HARNESS_CACHE_DIR"):
        cached(Cache.default(), "n", KEYS, Lengths())
