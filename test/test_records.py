"""The records: what is kept, for whom, for how long, and that erased means gone from the disk."""

import json
import resource
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from bodyform.body.model import load_model
from bodyform.cli.main import main
from bodyform.files.folder import RECORDS_FILE, default_folder
from bodyform.files.refusal import Refusal
from bodyform.files.sheets import write_table
from bodyform.measure.people import read_people
from bodyform.measure.result import Measurement, Measurements
from bodyform.studio.records import SECONDS_PER_DAY, Record, Records, day_span

BODY = Measurements(
    {
        "stature": Measurement(1.702, 0.003),
        "bust_girth": Measurement(0.931, 0.004, level=1.22),
        "waist_girth": Measurement(0.75, standing="typed"),
        "hip_girth": Measurement(0.99, 0.03, "doubtful", 0.86, reason="a skirt"),
        "neck_girth": Measurement(0.33, 0.02, "inferred"),
    },
    {"calf_girth": "the legs are cut off"},
)


def days_ago(days):
    return time.time() - days * SECONDS_PER_DAY


def on_disk(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir() if path.is_file())


@pytest.fixture
def records(tmp_path):
    return Records(tmp_path / RECORDS_FILE)


@pytest.fixture
def command(tmp_path, capsys):
    """Runs `bodyform records`, and gives its status, its JSON lines and its errors."""

    def run(*arguments):
        status = main(["records", *map(str, arguments), "--data-folder", str(tmp_path), "--json"])
        out, errors = capsys.readouterr()
        return status, [json.loads(line) for line in out.splitlines()], errors

    return run


@settings(max_examples=20, derandomize=True, deadline=None)
@given(text=st.text(st.characters(codec="utf-8"), min_size=1), shape=st.lists(st.floats(-5, 5), max_size=64))
def test_a_record_comes_back_as_it_was_stored(tmp_path_factory, text, shape):
    records = Records(tmp_path_factory.mktemp("records") / RECORDS_FILE)
    record = Record("a", BODY, text, "female", age=41, shape=tuple(shape), advice={text: text}, reached={"hip": 1.0})
    records.store(record)
    assert Records(records.path).recall(text) == record


def test_storing_a_fitting_again_does_not_double_it(records):
    records.store(Record("a", BODY, code="interrupted"))
    records.store(Record("a", BODY))
    assert [record.code for record in records.find()] == [""]


def test_only_the_owner_can_read_the_records(tmp_path):
    path = Records(tmp_path / "new" / RECORDS_FILE).path
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_recall_gives_the_latest_fitting_that_was_done_and_never_a_nameless_one(records):
    records.store(
        Record("old", BODY, "C1", time=days_ago(3)),
        Record("new", BODY, "C1", time=days_ago(2)),
        Record("failed", BODY, "C1", code="stopped"),
        Record("nameless", BODY),
    )
    assert records.recall("C1").id == "new"
    for unknown in ("", "C2", "' OR 1=1 --"):
        with pytest.raises(Refusal, match="hold no fitting"):
            records.recall(unknown)


def test_recall_takes_a_newer_body_whose_move_failed_and_names_a_fitting_that_is_unfinished(records):
    records.store(
        Record("old", BODY, "C1", time=days_ago(3)),
        Record("halted", BODY, "C1", mannequin="male_small", code="stopped", time=days_ago(2)),
        Record("another's", BODY, "C1", mannequin="male_small", code="amended"),
        Record("doubtful", BODY, "C2", code="doubtful_measurement"),
    )
    assert records.recall("C1").id == "halted"
    with pytest.raises(Refusal, match="Finish doubtful"):
        records.recall("C2")


def test_a_nameless_fitting_that_is_finished_twice_is_one_customer(records):
    records.store(
        Record("scan", BODY, code="amended", time=days_ago(4)),
        Record("once", BODY, amends="scan", code="amended", time=days_ago(3)),
        Record("corrected", BODY, amends="once", time=days_ago(2)),
        Record("twice", BODY, amends="scan", time=days_ago(1)),
    )
    assert [record.id for record in records.customers()] == ["twice"]


def test_the_clusterer_gets_each_real_customer_once_with_sound_values(records):
    records.store(
        Record("first", BODY, "C1", "female", time=days_ago(9)),
        Record("second", BODY, "C1", "female", weight_kg=61, time=days_ago(5)),
        Record("man", BODY, "", "male", time=days_ago(4)),
        Record("woman", BODY, "", "female", time=days_ago(3)),
        Record("simulated", BODY, "C2", "female", simulated=True),
        Record("failed", BODY, "C3", "female", code="stopped"),
    )
    assert [record.id for record in records.customers()] == ["second", "man", "woman"]
    assert [record.id for record in records.customers(until=days_ago(6))] == ["first"]
    assert [record.id for record in records.customers(days_ago(4.5), gender="female")] == ["woman"]
    person = records.customers()[0].person()
    assert list(person.measurements.values) == ["stature", "bust_girth", "waist_girth", "weight"]


def test_a_span_of_days_includes_its_last():
    since, until = day_span("2027-01-01", "2027-01-31")
    assert since == datetime(2027, 1, 1).timestamp() < datetime(2027, 1, 31, 23, 59).timestamp() < until
    with pytest.raises(Refusal, match="not a date"):
        day_span("01/02/2027", "")


def test_erasure_leaves_no_byte_of_a_customer_in_a_well_used_store(records, tmp_path):
    rng = np.random.default_rng(0)
    everyone = [
        Record(f"id{n:03}x", BODY, f"customer{n % 40:02}x", shape=tuple(rng.normal(size=rng.integers(1, 64))))
        for n in rng.permutation(200)
    ]
    records.store(*everyone)
    records.store(*(replace(record, size_label="M" * 200) for record in everyone[::3]))
    gone = records.find("customer07x")
    traces = [text.encode() for record in gone for text in (record.id, record.customer, str(record.shape[0]))]
    assert all(trace in on_disk(tmp_path) for trace in traces)
    records.erase(gone)
    assert not any(trace in on_disk(tmp_path) for trace in traces)
    assert len(records.find()) == 195


def test_records_past_the_retention_leave_the_disk(records, tmp_path):
    records.store(Record("a", BODY, "too-old", time=days_ago(401)), Record("b", BODY, "kept", time=days_ago(399)))
    assert [record.customer for record in records.find()] == ["kept"]
    records.expire()
    assert b"too-old" not in on_disk(tmp_path)
    assert not Records(records.path, keep_days=30).find()
    assert b"kept" not in on_disk(tmp_path)


def test_a_command_keeps_the_longer_retention_that_the_studio_set(tmp_path, command):
    Records(tmp_path / RECORDS_FILE, keep_days=1000).store(Record("a", BODY, time=days_ago(900)))
    assert [line["id"] for line in command("list")[1]] == ["a"]


def test_a_full_disk_is_reported_and_spoils_nothing(records):
    records.store(Record("a", BODY))
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (records.path.stat().st_size, limits[1]))
    try:
        with pytest.raises(Refusal, match="free space"):
            records.store(*(Record(str(n), BODY) for n in range(50)))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    records.store(Record("b", BODY))
    assert [record.id for record in records.find()] == ["a", "b"]


def test_every_record_that_was_acknowledged_outlives_a_kill(records):
    writer = f"""
from bodyform.studio.records import *
records = Records(Path({str(records.path)!r}))
for n in range(10_000):
    records.store(Record(str(n), Measurements({{}})))
    print(n, flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", writer], stdout=subprocess.PIPE, text=True) as process:
        acknowledged = {process.stdout.readline().strip() for _ in range(20)}
        process.kill()
    assert acknowledged <= {record.id for record in records.find()}


@pytest.mark.parametrize(
    ("statement", "code"), [("PRAGMA user_version = 2", "wrong_version"), ("PRAGMA application_id = 0", "wrong_format")]
)
def test_another_programs_database_or_a_newer_one_is_refused_untouched(records, statement, code):
    with closing(sqlite3.connect(records.path)) as database:
        database.execute(statement)
    before = records.path.read_bytes()
    with pytest.raises(Refusal) as refused:
        Records(records.path, keep_days=1)
    assert (refused.value.code, records.path.read_bytes()) == (code, before)


def test_the_command_makes_no_store_where_there_is_none(command, tmp_path):
    status, _, errors = command("list")
    assert (status, list(tmp_path.iterdir())) == (1, [])
    assert "no records" in errors


def test_labels_reach_an_export_that_reads_back_as_people(records, command, tmp_path):
    records.store(Record("a", BODY, gender="male", size="small"), Record("b", BODY, "C2", simulated=True))
    labels = ["--new-customer", "=SUM(1)", "--gender", "female", "--size", "medium", "--age", 30, "--weight", "62kg"]
    assert command("label", "--fitting", "a", *labels)[0] == 0
    assert command("label", "--fitting", "a", "--age", "nan")[0] == 1
    for table in (tmp_path / "people.csv", tmp_path / "people.xlsx"):
        assert command("export", table, "--latest")[0] == 0
        (person,) = read_people(table)
        assert (person.gender, person.age, person.cells["size"]) == ("female", 30, "medium")
        assert person.measurements.sound == pytest.approx(BODY.sound | {"weight": 62})
        assert table.stat().st_mode & 0o777 == 0o600
    assert "'=SUM(1)" in (tmp_path / "people.csv").read_text()


@pytest.mark.parametrize("rows", [[["a", 92]], []])
@pytest.mark.parametrize("name", ["people.csv", "people.xlsx"])
def test_an_export_replaces_an_earlier_one_and_no_other_table(records, command, tmp_path, name, rows):
    write_table(tmp_path / name, ["id", "bust_girth_cm"], rows)
    theirs = (tmp_path / name).read_bytes()
    assert command("export", tmp_path / name)[0] == 1
    assert (tmp_path / name).read_bytes() == theirs
    (tmp_path / name).unlink()
    for count in range(3):
        assert command("export", tmp_path / name)[1][0]["rows"] == count
        records.store(Record(str(count), BODY))


def test_a_table_that_has_only_some_of_an_exports_columns_is_not_replaced(records, command, tmp_path):
    (table := tmp_path / "people.csv").write_text("customer,gender_given\nC1,true\n")
    assert command("export", table)[0] == 1
    assert table.read_text() == "customer,gender_given\nC1,true\n"


@pytest.mark.parametrize("added", ["column", "sheet"])
def test_an_export_that_someone_has_added_to_is_not_replaced(records, command, tmp_path, added):
    records.store(Record("a", BODY))
    table = tmp_path / "people.xlsx"
    assert command("export", table)[0] == 0
    book = load_workbook(table)
    sheet = book.active if added == "column" else book.create_sheet()
    sheet.cell(1, sheet.max_column + 1, "Notes")
    book.save(table)
    theirs = table.read_bytes()
    assert command("export", table)[0] == 1
    assert table.read_bytes() == theirs


def test_erasing_names_the_scan_file_and_reaches_a_replays_copy(records, command, tmp_path):
    (scan := tmp_path / "jo.ply").touch()
    records.store(Record("a", BODY, "C1", source=str(scan)), Record("b", BODY, "C1", source="gone.ply"))
    records.store(Record("c", BODY, "C10"), Record("d", BODY))
    replayed = Records(default_folder("replay") / RECORDS_FILE)
    replayed.store(Record("a", BODY), Record("new", BODY, "C1"), Record("c", BODY, "C10"))
    assert command("erase", "--customer", "")[0] == 1
    assert command("erase", "--customer", "C1")[:2] == (0, [{"erased": ["a", "b"], "still_held_by": [str(scan)]}])
    assert [record.id for record in records.find()] == ["c", "d"]
    assert [record.id for record in replayed.find()] == ["c"]
    assert command("erase", "--customer", "C1")[0] == 1


def test_erasing_a_customer_takes_the_nameless_fittings_that_theirs_amends(records, command):
    records.store(Record("a", BODY), Record("b", BODY, amends="a"), Record("c", BODY, "C1", amends="b"))
    records.store(Record("other", BODY))
    assert command("erase", "--customer", "C1")[0] == 0
    assert [record.id for record in records.find()] == ["other"]


def test_a_stray_space_makes_no_other_customer_in_new_records_or_in_stored_ones(records, command):
    records.store(Record("a", BODY, "1042"), Record("b", BODY, " 1042"), Record("c", BODY, "1042"))
    with closing(sqlite3.connect(records.path)) as database, database:
        database.execute("UPDATE fittings SET customer = '1042 ' WHERE id = 'c'")
    assert len(records.customers()) == 1
    assert command("erase", "--customer", "1042 ")[0] == 0
    assert records.find() == []


def test_the_sheet_marks_what_was_not_measured_and_shows_a_name_as_text(records, command, tmp_path):
    shape, name = (0.0,) * len(load_model().components), "<script>Jo"
    done = Record("a", BODY, name, shape=shape, reached={"bust_girth": 0.92}, out_of_reach={"bust_girth": 0.011})
    records.store(done, Record("b", BODY, name, code="stopped"))
    assert command("sheet", "--customer", name, tmp_path / "sheet.html")[1][0]["fitting"] == "a"
    page = (tmp_path / "sheet.html").read_text()
    for words in ("&lt;script&gt;Jo", "93.1 cm", "1.1 cm", "typed", "doubtful", "inferred", "cut off", "image/png"):
        assert words in page
