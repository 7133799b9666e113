"""Fittings through the whole graph, on the simulated fleet."""

import json
import os
import signal
import time
from dataclasses import replace

import numpy as np
import pytest
from graph import STARTUP, running
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import PointCloud2
from soak import soak
from std_msgs.msg import Header
from watched import Watcher, nobody_scan, person_scan

from bodyform.files.folder import RECORDS_FILE
from bodyform.measure.result import Measurements as Values
from bodyform.studio.pipeline import Pipeline
from bodyform.studio.records import Record, Records
from bodyform_msgs.action import Fit
from bodyform_msgs.msg import Avatar, Measurement, Measurements
from bodyform_nodes import messages, qos

TAPED = {"stature": 1.68, "bust_girth": 0.95, "waist_girth": 0.78, "hip_girth": 1.02}
GIRTHS = ("bust_girth", "underbust_girth", "waist_girth", "hip_girth")


@pytest.fixture(scope="module")
def watcher(studio):
    return Watcher(studio)


@pytest.fixture(scope="module")
def woman():
    return person_scan(1, "female")


def claim(studio, **goal):
    """The handle of a claim on the next scan, once the studio holds it."""
    stages = []
    handle = studio.send(Fit, "fit", Fit.Goal(source=Fit.Goal.NEXT, **goal), stages.append)
    assert studio.wait(lambda: stages)
    return handle


def result(studio, handle):
    future = handle.get_result_async()
    assert studio.wait(future.done)
    return future.result().result.fitting


def standings(record):
    return {name: m.standing for name, m in record.measurements.values.items()}


def test_a_scan_from_anyone_shapes_the_mannequin_that_the_pipeline_chooses(watcher, woman):
    fitting, alone = watcher.outcome(watcher.send(woman)), Pipeline().fit_scan(woman)
    record = watcher.records.get(fitting.id)
    assert fitting.done and record.mannequin == fitting.mannequin == alone.shape.mannequin
    assert (fitting.gender, fitting.recommended_size) == ("female", alone.advice.size.label)
    assert watcher.commanded(fitting.id) == [fitting.mannequin]
    achieved = messages.from_values(fitting.achieved)
    for name in GIRTHS:
        assert achieved[name] == pytest.approx(alone.measurements.sound[name], abs=0.005)
    assert record.shape and not list(watcher.studio.folder.glob("kept-scans/*"))


def test_bad_scans_are_refused_with_their_cause_and_move_nothing(watcher):
    empty = PointCloud2(header=Header(stamp=messages.now(watcher.studio.node), frame_id="booth"))
    for id in [watcher.send(empty), watcher.send(nobody_scan(0))]:
        fitting = watcher.outcome(id)
        assert not fitting.done and fitting.code and fitting.message
        assert not watcher.commanded(id)


def test_a_best_effort_publisher_is_named_in_the_log(studio):
    publisher = studio.node.create_publisher(PointCloud2, "scan", qos_profile_sensor_data)
    assert studio.wait(lambda: "incompatible policy: RELIABILITY" in studio.log())
    studio.node.destroy_publisher(publisher)


def test_in_a_burst_each_scan_gets_one_outcome_and_its_own_measurements(watcher):
    codes, faults = soak(watcher, 9, person_scan)
    assert (codes.total(), faults) == (10, [])
    assert 8 <= codes["done"] <= 9


def test_a_claim_names_the_next_scan_and_its_gender_wins(studio, watcher, woman):
    handle = claim(studio, customer="anna", gender="male", age=40.0)
    first, second = watcher.send(woman), watcher.send(woman)
    fitting = result(studio, handle)
    assert (fitting.id, fitting.customer, fitting.gender_given) == (first, "anna", True)
    assert fitting.mannequin.startswith("male") and watcher.records.get(first).age == 40
    assert (watcher.outcome(second).customer, watcher.outcome(second).gender) == ("", "female")


def test_a_claim_that_expired_or_was_cancelled_or_replaced_takes_no_scan(studio, watcher):
    assert studio.fit(source=Fit.Goal.NEXT, customer="late", wait=0.2).code == "no_scan"
    older, newer = claim(studio, customer="older"), claim(studio, customer="newer")
    newer.cancel_goal_async()
    assert [result(studio, handle).code for handle in (older, newer)] == ["replaced", "cancelled"]
    assert watcher.outcome(watcher.send(nobody_scan(1))).customer == ""


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGTERM])
def test_a_claim_ends_with_its_terminal(studio, watcher, ending):
    with studio.started("fit", "--next", "--customer", "gone") as command:
        assert "Waiting" in command.stderr.readline()
        command.send_signal(ending)
    assert studio.fit(source=Fit.Goal.RECALL, customer="gone").code == "unknown_customer"
    assert watcher.outcome(watcher.send(nobody_scan(1))).customer == ""


def test_a_claim_that_is_interrupted_before_it_is_accepted_is_cancelled_too(studio, watcher):
    def interrupt():
        timer.cancel()
        os.kill(pid, signal.SIGCONT)
        raise KeyboardInterrupt

    assert studio.fit(source=Fit.Goal.RECALL, customer="hasty").code == "unknown_customer"
    os.kill(pid := studio.pid("studio"), signal.SIGSTOP)
    timer = studio.node.create_timer(0.01, interrupt)
    with pytest.raises(KeyboardInterrupt):
        studio.fit(source=Fit.Goal.NEXT, customer="hasty")
    assert studio.fit(source=Fit.Goal.RECALL, customer="hasty").code == "unknown_customer"
    assert watcher.outcome(watcher.send(nobody_scan(1))).customer == ""


def test_a_weight_that_is_given_shapes_a_typed_body_and_a_recall_keeps_the_size_label(studio, watcher):
    light, heavy = (
        studio.fit(typed=messages.to_values({"stature": 1.68}), gender="female", weight=weight, customer="fay")
        for weight in (55.0, 110.0)
    )
    assert messages.from_values(heavy.target)["hip_girth"] > messages.from_values(light.target)["hip_girth"] + 0.2
    watcher.records.store(replace(watcher.records.get(heavy.id), size_label="large"))
    assert watcher.records.get(studio.fit(source=Fit.Goal.RECALL, customer="fay").id).size_label == "large"


def test_typed_values_make_a_body_and_are_recalled_without_a_scan(studio, watcher):
    avatars = studio.listen(Avatar, "avatar")
    typed = studio.fit(typed=messages.to_values(TAPED), customer="cleo", gender="female")
    record = watcher.records.get(typed.id)
    assert typed.done and standings(record)["bust_girth"] == "typed" and standings(record)["neck_girth"] == "inferred"
    recalled = studio.fit(source=Fit.Goal.RECALL, customer="cleo")
    assert (recalled.source, recalled.mannequin, recalled.target) == ("recalled", typed.mannequin, typed.target)
    assert studio.wait(lambda: avatars and avatars[-1].id == recalled.id)
    assert messages.points(avatars[-1].vertices)[:, 2].max() == pytest.approx(1.68, abs=0.02)


def test_a_refused_fitting_is_finished_by_typing_what_was_in_doubt(studio, watcher):
    values = [Measurement(name=name, standing="measured", value=value) for name, value in TAPED.items()]
    values[2].standing, values[2].reason = "doubtful", "a coat hides it"
    other_measurer = studio.node.create_publisher(Measurements, "measurements", qos.EVENTS)
    assert studio.wait(lambda: other_measurer.get_subscription_count() == studio.node.count_subscribers("measurements"))
    handle = claim(studio, customer="dana")
    other_measurer.publish(messages.measured(studio.node, Header(stamp=messages.now(studio.node)), values=values))
    refused = result(studio, handle)
    assert refused.code == "doubtful_measurement" and "a coat hides it" in refused.message
    assert not watcher.commanded(refused.id)

    command = studio.command("fit", "--finish", refused.id, "waist=31in", "--gender", "female", "--json")
    finished = json.loads(command.stdout)
    assert (command.returncode, finished["customer"]) == (0, "dana")
    assert finished["target"]["waist_girth"] == pytest.approx(31 * 0.0254)
    marked = standings(watcher.records.recall("dana"))
    assert (marked["waist_girth"], marked["bust_girth"]) == ("typed", "measured")
    assert watcher.records.get(refused.id).code == "amended"
    assert watcher.records.recall("dana").amends == refused.id

    again = studio.fit(amends=refused.id, typed=messages.to_values({"hip_girth": 1.01}))
    assert messages.from_values(again.target)["waist_girth"] == pytest.approx(31 * 0.0254)
    assert [record.code for record in watcher.records.find("dana")] == ["amended", "amended", ""]


def test_the_command_fits_a_file_and_the_record_names_it(studio, watcher, woman, tmp_path):
    np.savetxt(tmp_path / "eve.xyz", woman.points[::2] / woman.points[:, 2].max(), "%.5f")
    command = studio.command(
        "fit", tmp_path / "eve.xyz", "--customer", "eve", "--weight", "140lb", "--stature", "170cm"
    )
    assert command.returncode == 0 and "Achieved" in command.stdout and "holds the shape" in command.stdout
    record = watcher.records.recall("eve")
    assert (record.source, record.weight_kg) == (str(tmp_path / "eve.xyz"), pytest.approx(63.5, abs=0.01))
    assert record.measurements.sound["stature"] == pytest.approx(1.7, abs=0.003)
    assert len(watcher.outcomes(watcher.outcome(record.id).id)) == 1


@pytest.mark.parametrize(
    ("goal", "code"),
    [
        ({}, "no_measurements"),
        ({"typed": messages.to_values({"waist_girth": 0.09})}, "impossible"),
        ({"typed": messages.to_values({"tail_girth": 0.5})}, "unknown_measurement"),
        ({"typed": messages.to_values(TAPED), "gender": "woman"}, "bad_gender"),
        ({"typed": messages.to_values(TAPED), "age": float("nan")}, "bad_goal"),
        ({"typed": messages.to_values(TAPED), "source": "next"}, "bad_goal"),
        ({"typed": messages.to_values(TAPED), "weight": 700.0}, "impossible"),
        ({"source": "telepathy"}, "bad_goal"),
        ({"source": "recall", "customer": "stranger"}, "unknown_customer"),
        ({"amends": "0123"}, "unknown_fitting"),
    ],
)
def test_a_goal_that_makes_no_sense_is_refused_by_name(studio, goal, code):
    assert studio.fit(**goal).code == code


def test_a_launch_that_names_no_retention_keeps_the_stores(tmp_path):
    records = Records(tmp_path / RECORDS_FILE, keep_days=3650)
    records.store(Record("old", Values({}), time=time.time() - 500 * 86_400))
    with running(tmp_path, {"studio": {}}) as nodes:
        assert nodes.wait(lambda: nodes.node.count_publishers("unmeasured"))
    assert records.get("old")


def test_a_retention_of_seconds_is_refused_before_it_erases_anything(tmp_path):
    records = Records(tmp_path / RECORDS_FILE)
    records.store(Record("recent", Values({}), time=time.time() - 3600))
    with running(tmp_path, {"studio": {"keep_days": 0.001}}) as nodes:
        assert nodes.graph.ended.wait(STARTUP)
    assert "keep_days must be" in nodes.log() and records.get("recent")


def test_scans_with_no_stamp_share_an_id_but_not_a_record(watcher, woman):
    cloud, before = watcher.cloud(woman), len(watcher.records.find())
    cloud.header = Header()
    for count in (1, 2):
        assert watcher.outcome(watcher.send(cloud), count).done
    assert len(watcher.records.find()) == before + 2


def test_a_refusal_that_overtakes_its_cloud_ends_it_though_the_id_has_ended_before(studio, watcher):
    empty, measured = PointCloud2(header=Header(frame_id="unstamped")), studio.listen(Measurements, "measurements")
    first = watcher.outcome(watcher.send(empty))
    assert studio.wait(lambda: len(measured) == 1)
    os.kill(studio.pid("studio"), signal.SIGSTOP)
    try:
        watcher.send(empty)
        assert studio.wait(lambda: len(measured) == 2)
    finally:
        os.kill(studio.pid("studio"), signal.SIGCONT)
    assert watcher.outcome(first.id, 2).code == first.code == "empty"
