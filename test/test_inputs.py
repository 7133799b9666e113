"""Many inputs at once keep their order, and one bad input does not stop the rest."""

import os
from pathlib import Path

from bodyform.cli.main import main
from bodyform.cli.output import Output
from bodyform.files.refusal import Refusal
from bodyform.measure import batch
from bodyform.measure.people import read_people


def name_of(path):
    if path.stem == "bad":
        raise Refusal("no_person", "Nobody is there.")
    if path.stem == "fatal":
        os._exit(1)
    return path.stem


def test_folders_and_tables_are_listed_in_order(tmp_path):
    (tmp_path / "empty").mkdir()
    files = {"b.ply": "", "a.PLY": "", ".a.ply": "", "points.csv": "x,y,z\n1,2,3\n", "people.csv": "waist_cm\n80\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    person, *scans, nothing = batch.list_inputs([tmp_path / "people.csv", tmp_path, tmp_path / "empty"], read_people)
    assert person.measurements.sound == {"waist_girth": 0.8}
    assert [scan.name for scan in scans] == ["a.PLY", "b.ply", "points.csv"]
    assert nothing.code == "no_scans"


def test_a_file_that_is_named_twice_can_be_counted_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"a.ply": "", "people.csv": "waist_cm\n80\n"}.items():
        Path(name).write_text(text)
    paths = [Path("people.csv"), Path("a.ply"), tmp_path / "people.csv", tmp_path]
    assert len(batch.list_inputs(paths, read_people)) == 4
    person, scan = batch.list_inputs(paths, read_people, once=True)
    assert (person.source, scan) == ("people.csv:2", Path("a.ply"))


def test_workers_keep_the_order_past_a_refusal_and_a_dead_process(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1})
    results = batch.measure_inputs([Path(name) for name in ("a", "bad", "b", "fatal", "c")], name_of, "spawn")
    assert [getattr(result, "code", result) for result in results] == ["a", "no_person", "b", "worker_died", "c"]


def test_a_users_text_cannot_drive_the_terminal(capsys):
    Output().table(["Name"], [["\x1b[2JAnn\n"]])
    assert capsys.readouterr().out.splitlines()[2] == r"\x1b[2JAnn\n"


def test_nor_can_it_when_a_whole_command_is_refused(tmp_path, capsys):
    (tmp_path / "people.csv").write_text("waist_cm,\x1b[2J\n80,1\n")
    assert main(["sizes", str(tmp_path / "people.csv"), "--column", "Taille=waist_cm"]) == 1
    assert r"waist_cm, \x1b[2J" in capsys.readouterr().err
