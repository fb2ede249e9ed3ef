"""Each `SharedCache` here has connections of its own, as one in another process has."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from core.backends.cache import SharedCache


@pytest.fixture(autouse=True)
def data_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path


def test_of_those_who_add_a_key_together_one_succeeds(caplog):
    def add_all(_):
        cache = SharedCache("", {})
        return [key for key in range(50) if cache.add(f"code-{key}", "used")]

    with ThreadPoolExecutor(6) as pool:
        added = [key for keys in pool.map(add_all, range(6)) for key in keys]

    assert (sorted(added), caplog.messages) == (list(range(50)), [])


def test_a_value_lasts_until_its_timeout(time_machine):
    time_machine.move_to(0, tick=False)
    one, other = SharedCache("", {}), SharedCache("", {})
    one.set_many({"short": [1.5], "extended": 2, "deleted": 3}, 10)
    one.set("lasting", 4, None)
    assert [one.touch("extended", 60), one.delete("deleted"), one.delete("none")] == [1, 1, 0]
    assert other.get("short") == [1.5]

    time_machine.shift(10)

    keys = ["short", "extended", "deleted", "lasting"]
    assert other.get_many(keys) == {"extended": 2, "lasting": 4}
    assert [other.add(key, 0) for key in keys] == [True, False, True, False]


def test_while_redis_is_down_processes_share_the_file():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        cache = SharedCache(f"redis://127.0.0.1:{closed.getsockname()[1]}/0", {})

        assert [cache.add("lock", 1), cache.add("lock", 1), cache.incr("lock")] == [True, False, 2]
    assert SharedCache("", {}).get("lock") == 2


def test_a_process_still_counts_when_the_file_cannot_be_used(tmp_path, caplog):
    (tmp_path / "cache.sqlite3").write_text("This is no database." * 100)
    cache = SharedCache("", {})

    assert [cache.add("lock", 1), cache.add("lock", 1)] == [True, False]
    assert caplog.messages == ["SQLiteCache failed, so limits count anew: file is not a database"]
