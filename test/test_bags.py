"""Bags: a day is recorded, replayed and checked, and other tools' bags play too."""

import json
import os
import signal
import subprocess
import sys
import time
from copy import deepcopy
from functools import partial

import numpy as np
import pytest
import yaml
from ament_index_python.packages import get_package_share_path
from builtin_interfaces.msg import Time
from rclpy.qos import qos_profile_sensor_data
from rclpy.serialization import deserialize_message, serialize_message
from rosbags.highlevel import AnyReader
from rosbags.interfaces import Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import Reader, StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header
from watched import person_scan, wired_studio

from bodyform.files.folder import RECORDS_FILE
from bodyform.files.refusal import Refusal
from bodyform.scan.cloud import Scan
from bodyform.studio.bag_files import CLOUD, STORAGES, BagWriter, may_hold, open_bag, scan_topic
from bodyform.studio.erasure import erase
from bodyform.studio.records import Records
from bodyform_msgs import msg
from bodyform_msgs.srv import Home
from bodyform_nodes import messages, qos
from bodyform_nodes.clouds import to_message
from bodyform_nodes.comparison import differences
from bodyform_nodes.launch_file import read_launch
from bodyform_nodes.replay import FITTING, recorded_fittings, replay

TYPES = get_typestore(Stores.ROS2_JAZZY)
BODYFORM = [sys.executable, "-m", "bodyform"]


def person(seed, gender, stamp):
    return to_message(person_scan(seed, gender), Header(stamp=stamp, frame_id="booth"))


def nobody(stamp):
    return to_message(Scan(np.eye(3)), Header(stamp=stamp, frame_id="booth"))


def foreign_bag(path, storage, clouds):
    """A bag as another tool writes it: of a later version, and offered best effort."""
    unset = QosTime(0, 0)
    best_effort = QosHistory.KEEP_LAST, 5, QosReliability.BEST_EFFORT, QosDurability.VOLATILE
    offer = Qos(*best_effort, unset, unset, QosLiveliness.AUTOMATIC, unset, False)
    with Writer(path, version=9, storage_plugin=StoragePlugin[storage.upper()]) as bag:
        for topic, cloud in clouds.items():
            connection = bag.add_connection(topic, CLOUD, typestore=TYPES, offered_qos_profiles=[offer])
            bag.write(connection, time.time_ns(), serialize_message(cloud))
    return path


def play_everything(bag, studio, rename=lambda topic: topic):
    """Publish every message as `ros2 bag play` does, with the recorded namespace remapped."""
    with Reader(bag) as reader:
        topics = {c.id: rename(c.topic.split("/", 2)[2]) for c in reader.connections}
        publishers = {
            c.id: studio.node.create_publisher(
                getattr(msg, c.msgtype.split("/")[-1], PointCloud2), topics[c.id], qos.EVENTS
            )
            for c in reader.connections
        }
        heard = [publishers[n] for n, topic in topics.items() if topic == "scan" or topic.endswith("command")]
        assert studio.wait(lambda: all(p.get_subscription_count() for p in heard if "recorded" not in p.topic_name))
        for connection, _, data in reader.messages():
            publishers[connection.id].publish(data)
    return publishers.values()


@pytest.fixture(scope="module")
def day(studio, tmp_path_factory):
    """A bag from `bodyform bag record`, and the outcomes of its two scans, bad scan, amendment and typed body."""
    bag = tmp_path_factory.mktemp("day")
    record = [
        "bag",
        "record",
        bag,
        "--storage=sqlite3",
        "--namespace",
        studio.namespace,
        "--data-folder",
        studio.folder,
    ]
    with subprocess.Popen([*BODYFORM, *map(str, record)], stderr=subprocess.PIPE, text=True) as recorder:
        try:
            assert any("Recording" in line for line in recorder.stderr)
            now = partial(messages.now, studio.node)
            outcomes = [
                studio.fit(scan=person(1, "female", now()), customer="bag-1"),
                studio.fit(scan=nobody(now())),
                studio.fit(scan=person(2, "male", now()), gender="female"),
                studio.fit(typed=messages.to_values({"bust_girth": 0.95, "waist_girth": 0.8}), gender="male"),
            ]
            outcomes.append(studio.fit(amends=outcomes[0].id, typed=messages.to_values({"neck_girth": 0.35})))
        finally:
            recorder.send_signal(signal.SIGINT)
    assert (recorder.returncode, [fitting.done for fitting in outcomes]) == (0, [True, False, True, True, True])
    return bag, outcomes


def test_a_recorded_day_is_a_private_bag_that_reads_without_our_messages(day, studio, monkeypatch):
    monkeypatch.setenv("AMENT_PREFIX_PATH", os.environ.get("AMENT_PREFIX_PATH", sys.prefix))
    bag, outcomes = day
    with AnyReader([bag]) as reader:
        fittings = [c for c in reader.connections if c.topic == f"{studio.namespace}/recorded/fitting"]
        read = [reader.deserialize(data, c.msgtype) for c, _, data in reader.messages(fittings)]
        assert [c.topic for c in reader.connections if "/recorded/" not in c.topic] == [f"{studio.namespace}/scan"]
        for connection in reader.connections:
            package, _, name = connection.msgtype.split("/")
            described = json.loads((get_package_share_path(package) / "msg" / f"{name}.json").read_text())
            assert connection.digest == described["type_hashes"][0]["hash_string"]
    assert [(each.id, each.message) for each in read] == [(each.id, each.message) for each in outcomes]
    assert bag.stat().st_mode & 0o777 == 0o700


def test_a_recorded_day_replays_to_the_same_measurements_and_commands(day):
    bag, outcomes = day
    checked = subprocess.run([*BODYFORM, "bag", "check", str(bag), "--json"], capture_output=True, text=True)
    lines = [json.loads(line) for line in checked.stdout.splitlines()]
    assert lines == [{"id": each.id, "same": True, "differences": []} for each in outcomes], checked.stderr
    assert checked.returncode == 0


def test_a_changed_girth_command_or_outcome_is_a_difference(day):
    recorded, refused = day[1][:2]
    replayed = deepcopy(recorded)
    next(each for each in replayed.values if each.name == "bust_girth").value += 0.002
    replayed.positions[3] += 0.002
    replayed.positions[4] += 0.0005
    assert [found.what for found in differences(recorded, replayed, 0.001)] == ["bust_girth", "actuator 4"]
    assert differences(refused, recorded, 0.001)[0].what == "outcome"
    assert not differences(msg.Fitting(code=msg.MoveOutcome.STOPPED, values=recorded.values), recorded, 0.001)


def test_playing_a_whole_day_at_once_gives_one_outcome_for_each_scan(day, studio):
    heard = studio.listen(msg.Fitting, "fitting")
    studio.fit(scan=nobody(messages.now(studio.node)))  # by when the new subscription is matched
    assert studio.wait(lambda: heard)
    publishers = play_everything(day[0], studio)
    with open_bag(day[0]) as bag:
        scans = [c for c in bag.connections if c.msgtype == CLOUD]
        ids = [messages.fitting_id(deserialize_message(data, Header)) for _, _, data in bag.messages(scans)]
    assert studio.wait(lambda: len(heard) > len(ids))
    last = studio.fit(typed=messages.to_values({"bust_girth": 0.95}))
    assert studio.wait(lambda: heard[-1].id == last.id)
    assert sorted(each.id for each in heard[1:-1]) == sorted(ids)
    for publisher in publishers:
        studio.node.destroy_publisher(publisher)


def test_a_bag_moves_nothing_and_stores_nothing_on_real_ports(day, tmp_path):
    with wired_studio(tmp_path) as (watcher, line):
        real, used, moved = watcher.studio, sorted({each.mannequin for each in day[1] if each.done}), []
        moves = [real.listen(msg.MoveOutcome, f"mannequins/{name}/outcome") for name in used]
        assert not any(outcome.code for outcome in real.call(Home, "home", Home.Request(mannequins=used)).outcomes)
        for board in line.boards.values():
            board.on_targets = lambda: moved.append(True)
        with pytest.raises(Refusal, match="real mannequins"):
            next(replay(real, day[0]))
        play_everything(day[0], real, lambda topic: topic.removeprefix("recorded/"))  # as `ros2 bag record -a` has it

        def refusals():
            return [outcome.code for own in moves for outcome in own if outcome.code]

        def old():
            return {each.id for each in watcher.fittings if each.code == msg.Fitting.OLD_SCAN}

        assert real.wait(lambda: len(refusals()) >= 4 and old() >= {each.id for each in day[1][:3]})
        assert set(refusals()) <= {"stale", "repeated"}  # the stages repeat a command from the bag's own classification
        assert not moved
        assert not watcher.records.find()


@pytest.mark.parametrize("storage", STORAGES)
def test_the_one_best_effort_message_of_another_tools_bag_is_delivered(studio, tmp_path, storage):
    bag = foreign_bag(tmp_path / "bag", storage, {"/camera/points": person(1, "female", Time(sec=len(storage)))})
    ((recorded, replayed),) = replay(studio, bag)
    assert (recorded, replayed.done, replayed.gender) == (None, True, "female")


def test_a_player_that_offers_best_effort_is_named_in_the_log(studio):
    publisher = studio.node.create_publisher(PointCloud2, "scan", qos_profile_sensor_data)
    assert studio.wait(lambda: "incompatible QoS" in studio.log() and "RELIABILITY" in studio.log())
    studio.node.destroy_publisher(publisher)


def test_erasure_names_the_bag_that_holds_a_customer(day, studio, tmp_path):
    records = Records(studio.folder / RECORDS_FILE)
    fittings = records.find("bag-1")
    clouds = foreign_bag(tmp_path / "clouds", "mcap", {"/scan": nobody(Time())})
    assert erase(records, fittings, "bag-1") == [day[0]]
    assert not may_hold(day[0], {"0123456789abcdef": time.time()})
    assert may_hold(day[0], {day[1][0].id: time.time() - 3600}), "a bag starts with what is latched"
    assert may_hold(clouds, {"any": time.time()})
    assert not may_hold(clouds, {"any": time.time() - 600})


def test_a_bag_with_several_cloud_topics_asks_which_unless_one_is_scan(tmp_path):
    cloud = nobody(Time())
    with open_bag(foreign_bag(tmp_path / "a", "mcap", {"/left": cloud, "/right": cloud})) as bag:
        assert scan_topic(bag, "right") == "/right"
        with pytest.raises(Refusal, match="/left, /right"):
            scan_topic(bag)
    topics = ["/left", "/shop/calibration/scan", "/shop/scan"]
    with open_bag(foreign_bag(tmp_path / "b", "sqlite3", dict.fromkeys(topics, cloud))) as bag:
        assert (scan_topic(bag), recorded_fittings(bag)) == ("/shop/scan", {})


@pytest.mark.parametrize("storage", STORAGES)
def test_a_recording_that_is_cut_short_keeps_its_closed_parts(tmp_path, storage):
    writer, data = BagWriter(tmp_path, storage, TYPES), serialize_message(nobody(Time()))
    for second in (1, 2, 3):
        writer.close_part()
        writer.write("/scan", CLOUD, second * 10**9, data)
    with open_bag(tmp_path) as bag:
        assert [(when, bytes(read)) for _, when, read in bag.messages()] == [(10**9, data), (2 * 10**9, data)]
    information = yaml.safe_load((tmp_path / "metadata.yaml").read_text())["rosbag2_bagfile_information"]
    assert (information["message_count"], information["duration"]) == (2, {"nanoseconds": 10**9})
    assert may_hold(tmp_path, {"in the open part": 0.0})
    with pytest.raises(Refusal, match="not empty"):
        BagWriter(tmp_path, storage, TYPES)
    writer.close_part()


@pytest.mark.parametrize("storage", STORAGES)
def test_a_missing_or_truncated_bag_is_refused_by_name(tmp_path, storage):
    bag = foreign_bag(tmp_path / "bag", storage, {"/scan": nobody(Time())})
    (file,) = bag.glob("bag.*")
    file.write_bytes(file.read_bytes()[:700])
    unreadable = "cannot be read as a bag"
    for path, cause in ((bag, unreadable), (tmp_path, unreadable), (tmp_path / "none", "does not exist")):
        with pytest.raises(Refusal, match=f"{path} {cause}"), open_bag(path):
            pass


def test_a_scan_that_was_refused_as_a_repeat_is_compared_with_nobody_elses_outcome(tmp_path):
    outcomes = [msg.Fitting(id="a", code="repeated_scan"), *(msg.Fitting(id="a", customer=c) for c in ("ann", "bob"))]
    with Writer(tmp_path / "bag", version=9) as bag:
        topic = bag.add_connection("/fitting", FITTING, msgdef="string id", rihs01="RIHS01_" + "0" * 64)
        for when, fitting in enumerate(outcomes):
            bag.write(topic, when, serialize_message(fitting))
    with Reader(tmp_path / "bag") as bag:
        assert [fitting and fitting.customer for fitting in recorded_fittings(bag)["a"]] == ["ann", None, "bob"]


def test_a_replay_never_shares_the_studios_namespace_or_records():
    for process in read_launch("replay.launch.xml", {"bag": "day", "data_folder": "the-real-one"}):
        assert "__ns:=/replay" in process.command
        assert "the-real-one" not in " ".join(process.command)
        assert ("watch_exports:=false" in process.command) == ("scanner" in process.name)
