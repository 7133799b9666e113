"""The watched export folder. The time is given to it, so nothing waits."""

import os
import shutil

import pytest

from bodyform.files.refusal import Refusal
from bodyform.scan.watch import ExportFolder

PLY = b"ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\nproperty float z\nend_header\n"
WHOLE = PLY + b"1 2 3\n4 5 6\n"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "exports").mkdir()
    return tmp_path / "exports"


def watching(folder):
    return ExportFolder(folder, folder.parent / "ledger.json", quiet=1.0)


def take(watch, seconds):
    """Everything that is offered when the folder is looked at once a second."""
    taken = []
    for now in seconds:
        while export := watch.next(now):
            watch.mark_taken(export)
            taken.append(export)
    return taken


def names(exports):
    return sorted(export.path.name for export in exports)


def test_each_scan_is_taken_once_and_other_files_never(folder):
    for name in ("a.ply", "B.PLY", ".hidden.ply", "c.ply.part", "texture.jpg"):
        (folder / name).write_bytes(WHOLE)
    (folder / "measurements.csv").write_text("stature,bust,hip\n170,90,98\n")
    (folder / "folder.ply").mkdir()
    taken = take(watching(folder), range(60))
    assert names(taken) == ["B.PLY", "a.ply"]
    assert taken[0].arrived < taken[1].arrived


def test_a_restart_neither_skips_nor_repeats(folder):
    (folder / "before.ply").write_bytes(WHOLE)
    assert names(take(watching(folder), range(3))) == ["before.ply"]
    (folder / "while_down.ply").write_bytes(WHOLE)
    os.utime(folder / "while_down.ply", (0, 0))
    assert names(take(watching(folder), range(3))) == ["while_down.ply"]
    assert take(watching(folder), range(3)) == []
    assert "before" not in (folder.parent / "ledger.json").read_text()


def test_a_file_offered_just_before_a_crash_comes_again_with_the_same_stamp(folder):
    (folder / "a.ply").write_bytes(WHOLE)
    crashing = watching(folder)
    assert crashing.next(0) is None
    assert [export.arrived for export in take(watching(folder), range(3))] == [crashing.next(1).arrived]


def test_a_new_scan_under_an_old_name_is_taken(folder):
    watch = watching(folder)
    (folder / "latest.ply").write_bytes(WHOLE)
    take(watch, range(3))
    (folder / "latest.ply").write_bytes(PLY + b"7 8 9.5\n4 5 6\n")
    assert [export.content.points[0, 2] for export in take(watch, range(3, 6))] == [9.5]


def test_a_file_without_a_count_is_left_while_its_writer_holds_it_open(folder):
    watch = watching(folder)
    with open(folder / "slow.xyz", "wb", buffering=0) as file:
        file.write(b"1 2 3\n")
        assert take(watch, (0, 100)) == []
        file.write(b"4 5 6\n")
    assert [len(export.content.points) for export in take(watch, range(101, 110))] == [2]


def test_a_stalled_copy_is_waited_for_and_an_abandoned_one_refused(folder):
    watch = watching(folder)
    for name in ("stalled.ply", "abandoned.ply"):
        (folder / name).write_bytes(WHOLE[:-6])
    assert take(watch, range(20)) == []
    (folder / "stalled.ply").write_bytes(WHOLE)
    finished, abandoned = take(watch, range(20, 60))
    assert len(finished.content.points) == 2
    assert abandoned.content.code == "truncated"


def test_a_share_that_drops_out_is_reported_and_repeats_nothing(folder):
    watch = watching(folder)
    (folder / "a.ply").write_bytes(WHOLE)
    take(watch, range(3))
    away = folder.rename(folder.with_name("away"))
    with pytest.raises(Refusal, match="mount it"):
        watch.next(3)
    away.rename(folder)
    assert take(watch, range(4, 8)) == []


def test_files_are_remembered_while_another_folder_stands_in_their_place(folder, monkeypatch):
    def stand_in(*names):
        away = folder.rename(folder.with_name("away"))
        for name in names:
            folder.mkdir()
            (folder / name).write_bytes(WHOLE)
            assert len(take(watching(folder), range(3))) == 1
            shutil.rmtree(folder)
        away.rename(folder)

    monkeypatch.setattr("bodyform.scan.watch.REMEMBERED", 2)
    (folder / "a.ply").write_bytes(WHOLE)
    take(watching(folder), range(3))
    stand_in("b.ply", "c.ply")
    assert take(watching(folder), range(3)) == []
    stand_in("d.ply")
    assert names(take(watching(folder), range(3))) == ["a.ply"], "the ledger grows without end"
