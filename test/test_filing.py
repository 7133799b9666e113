"""A scanner may repeat a stamp, and a bag may be played again. Neither may lose or mix up a customer."""

from dataclasses import replace

import numpy as np
import pytest

from bodyform.files.folder import RECORDS_FILE, default_folder
from bodyform.measure.statistics import typed
from bodyform.scan.read import read_scan
from bodyform.studio.erasure import erase, made_from, with_originals
from bodyform.studio.filing import file_record
from bodyform.studio.kept_scans import keep_scan
from bodyform.studio.records import Record, Records


@pytest.fixture
def records(tmp_path):
    return Records(tmp_path / "records.sqlite")


def scan(records, bust, customer="", stamped=True, **rest):
    """Files a fitting of the id `a`, whose kept scan holds its bust."""
    kept = keep_scan(records.path.parent, "a", np.eye(3) * bust)
    file_record(records, Record("a", typed({"bust_girth": bust}), customer, source=str(kept), **rest), stamped=stamped)


@pytest.mark.parametrize(("stamped", "second"), [(True, "bob"), (True, ""), (False, "bob")])
def test_two_people_of_one_id_each_keep_their_record_and_their_scan(records, stamped, second):
    scan(records, 0.9, "ann", stamped)
    scan(records, 1.1, second, stamped)
    assert [(r.customer, read_scan(r.source).points.max()) for r in records.find()] == [("ann", 0.9), (second, 1.1)]
    assert erase(records, records.find("ann"), "ann") == []
    (kept,) = records.path.parent.glob("kept-scans/*")
    assert read_scan(kept).points.max() == 1.1


def test_the_same_scan_again_is_one_record_that_keeps_what_the_operator_said(records):
    scan(records, 0.9, "ann", size_label="small")
    scan(records, 0.9001, "ann", gender="male", gender_given=True)
    scan(records, 0.9002)
    scan(records, 0.9003, "ann", gender="female")
    scan(records, 0.9004, "ann", gender_given=True, code="timed_out")
    (record,) = records.find()
    assert (record.customer, record.size_label, record.measurements.sound) == ("ann", "small", {"bust_girth": 0.9001})
    assert [read_scan(path).points.max() for path in records.path.parent.glob("kept-scans/*")] == [0.9001]


def test_a_failed_scan_of_someone_else_is_the_one_that_its_id_finishes(records):
    scan(records, 0.9)
    scan(records, 1.1, "bob", code="stopped")
    assert [record.measurements.sound["bust_girth"] for record in records.find()] == [0.9, 1.1]
    assert records.current("a").customer == "bob"


def test_the_same_scan_again_undoes_no_correction(records):
    scan(records, 0.9, "ann")
    file_record(records, Record("b", typed({"bust_girth": 0.93}), "ann", amends="a"), stamped=True)
    scan(records, 0.9, "ann")
    assert records.recall("ann").id == "b"


def test_erasure_reaches_a_replays_kept_scan_and_nobody_elses_record(records, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home"))
    replayed = Records(default_folder("replay") / RECORDS_FILE)
    for store in (records, replayed):
        scan(store, 0.9, "ann")
        scan(store, 1.1, "bob")
    assert erase(records, records.find("bob"), "bob") == []
    assert [record.customer for record in replayed.find()] == ["ann"]
    assert [read_scan(path).points.max() for path in replayed.path.parent.glob("kept-scans/*")] == [0.9]


def test_erasure_reaches_a_replays_copy_under_a_reference_that_has_since_been_corrected(records, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home"))
    replayed = Records(default_folder("replay") / RECORDS_FILE)
    scan(replayed, 0.9, "anm")
    scan(records, 0.9, "ann")
    erase(records, records.find("ann"), "ann")
    assert not replayed.find()


def test_what_amends_an_erased_fitting_is_named_and_its_replayed_copy_goes(records, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home"))
    replayed = Records(default_folder("replay") / RECORDS_FILE)
    for store, (second, third) in ((records, "bc"), (replayed, "xy")):
        scan(store, 0.9)
        first = store.get("a")
        store.store(replace(first, id=second, amends="a", time=first.time + 1))
        store.store(replace(first, id=third, amends=second, time=first.time + 2), replace(first, id="stranger"))
    assert [each.id for each in made_from(records, [records.get("a")])] == ["b", "c"]
    erase(records, with_originals(records, [records.get("c")]), None)
    assert [each.id for each in records.find() + replayed.find()] == ["stranger", "stranger"]


def test_a_finished_fitting_still_amends_its_own_scan_once_the_id_is_reused(records):
    scan(records, 0.9, code="doubtful_measurement")
    first = records.get("a")
    file_record(records, replace(first, id="b", amends="a", customer="ann", code="", time=first.time + 1), stamped=True)
    scan(records, 1.1, "bob")
    anns = with_originals(records, records.find("ann"))
    assert [read_scan(record.source).points.max() for record in anns] == [0.9, 0.9]
    assert records.current("a").customer == "bob"
