from concurrent.futures import ThreadPoolExecutor

import pytest

from harken import HarkenError
from harken.paths import cached_folder, staged_folder


def test_a_failed_build_leaves_nothing_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HARKEN_CACHE", str(tmp_path))

    def fail(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached_folder("things", ["key"], fail)
    folder = cached_folder("things", ["key"], lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.iterdir()] == ["whole"]


def test_many_users_of_the_cache_build_once(tmp_path, monkeypatch):
    monkeypatch.setenv("HARKEN_CACHE", str(tmp_path))
    builds = []
    with ThreadPoolExecutor(8) as pool:
        folders = set(pool.map(lambda _: cached_folder("things", ["key"], builds.append), range(8)))
    assert len(builds) == len(folders) == 1


def test_somebody_elses_folder_is_not_written_to(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(HarkenError, match=r"notes\.txt"), staged_folder(tmp_path, marker="ours"):
        pass
