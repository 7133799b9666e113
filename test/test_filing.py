"""A scanner may repeat a stamp, and a bag may be played again. Neither may lose or mix up a customer."""

from dataclasses import replace

import numpy as np
import pytest

from bodyform.measure.statistics import typed
from bodyform.scan.read import read_scan
from bodyform.studio.erasure import erase, with_originals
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
    scan(records, 0.9001)
    scan(records, 0.95, code="timed_out")
    (record,) = records.find()
    assert (record.customer, record.size_label, record.measurements.sound) == ("ann", "small", {"bust_girth": 0.9001})
    assert [read_scan(path).points.max() for path in records.path.parent.glob("kept-scans/*")] == [0.9001]


def test_a_finished_fitting_still_amends_its_own_scan_once_the_id_is_reused(records):
    scan(records, 0.9, code="doubtful_measurement")
    first = records.get("a")
    file_record(records, replace(first, id="b", amends="a", customer="ann", code="", time=first.time + 1), stamped=True)
    scan(records, 1.1, "bob")
    anns = with_originals(records, records.find("ann"))
    assert [read_scan(record.source).points.max() for record in anns] == [0.9, 0.9]
    assert records.current("a").customer == "bob"
