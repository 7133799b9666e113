"""The driver's and the simulator's real processes, and the operator's commands."""

import json
import os
import signal
import socket
import subprocess
import sys
import uuid

import numpy as np
import psutil
import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from bodyform.mannequin.fleet import load_fleet
from bodyform.scan.cloud import Scan
from bodyform.sim.controller_line import EmulatedLine
from bodyform_msgs.msg import Cover, MannequinCommand, MannequinState, MoveOutcome
from bodyform_msgs.srv import FleetState, Jog, TapeCover
from bodyform_nodes import messages, qos
from bodyform_nodes.clouds import to_message

LEVELS = {"bust_girth": 1.16, "underbust_girth": 1.09, "waist_girth": 1.03, "hip_girth": 0.83}
ACTUATORS = [
    {"name": "bust", "channel": 3, "stroke_mm": 40, "speed_mm_s": 140, "group": "bust"},
    {"name": "waist", "channel": 4, "stroke_mm": 40, "speed_mm_s": 140, "group": "waist"},
    {"name": "hip", "channel": 5, "stroke_mm": 40, "speed_mm_s": 140, "group": "hip"},
]


@pytest.fixture
def real_port(tmp_path):
    """Writes a fleet of two on a port that the driver takes for real. Gives its line, and all bytes sent on it."""
    lines = []

    def connect(switched=False):
        port = {"path": str(tmp_path / "port")} | ({"crc": False, "selector": {"device": 12}} if switched else {})
        shared = {"gender": "female", "size": "small", "port": "main", "levels": LEVELS, "actuators": ACTUATORS}
        mannequins = {
            name: shared | {"device": number} | ({"switch": number} if switched else {})
            for name, number in (("anna", 1), ("bea", 2))
        }
        content = {"format": "fleet", "version": 1, "ports": {"main": port}, "mannequins": mannequins}
        (tmp_path / "fleet.yaml").write_text(yaml.safe_dump(content))
        fleet, sent = load_fleet(tmp_path / "fleet.yaml"), bytearray()
        lines.append(EmulatedLine(fleet.ports["main"], fleet.mannequins, tmp_path / "port"))
        lines[0].to_boards = lambda data: sent.extend(data) or data
        return lines[0], sent

    yield connect
    lines[0].unplug()


class Remote:
    """One mannequin's topics."""

    def __init__(self, nodes, name):
        self.nodes = nodes
        self.states = nodes.listen(MannequinState, f"mannequins/{name}/state", qos.LATCHED)
        self.outcomes = nodes.listen(MoveOutcome, f"mannequins/{name}/outcome")
        self.commands = nodes.node.create_publisher(MannequinCommand, f"mannequins/{name}/command", qos.EVENTS)
        assert nodes.wait(lambda: self.states and self.commands.get_subscription_count())

    def until(self, status):
        assert self.nodes.wait(lambda: self.states and self.states[-1].status == status)

    def send(self, positions, **fields):
        fields = {"id": uuid.uuid4().hex, "stamp": messages.now(self.nodes.node)} | fields
        self.outcomes.clear()
        self.commands.publish(MannequinCommand(positions=positions, **fields))

    def move(self, positions, **fields):
        self.send(positions, **fields)
        assert self.nodes.wait(lambda: self.outcomes)
        return self.outcomes[0].code


@pytest.mark.parametrize("switched", [False, True], ids=["addressed", "switched"])
def test_the_makers_bytes_reach_only_the_chosen_mannequin(real_port, start_nodes, tmp_path, switched):
    line, sent = real_port(switched)
    nodes = start_nodes({"actuator_driver": {}}, fleet=tmp_path / "fleet.yaml")
    anna = Remote(nodes, "anna")
    assert anna.move([0.02, 0.02, 0.04], id="once") == ""
    assert bytes.fromhex("AA 01 07 05 0C 01") in sent, "channel 5, speed 140"
    assert bytes.fromhex("AA 01 1F 03 03 70 2E 70 2E 40 3E") in sent, "channels 3 and 4 to 1500 µs, and 5 to 2000"
    if switched:
        assert bytes.fromhex("AA 0C 04 00 70 2E") in sent, "the selector raises its lowest address line"
    assert anna.move([0.0] * 3, id="once") == "repeated"
    assert line.positions("anna") == pytest.approx([0.02, 0.02, 0.04])
    assert line.positions("bea") == [0.0] * 3


def test_stop_outlives_a_crash_and_a_second_driver_is_refused(real_port, start_nodes, tmp_path):
    line, _ = real_port()
    nodes = start_nodes({"actuator_driver": {}}, fleet=tmp_path / "fleet.yaml")
    assert nodes.call(Trigger, "stop").success
    second = [sys.executable, "-c", "from bodyform_nodes.actuator_driver import main; main()", "--ros-args"]
    second += ["-r", f"__ns:={nodes.namespace}_2", "-p", f"fleet:={tmp_path / 'fleet.yaml'}"]
    refused = subprocess.run(second, capture_output=True, text=True, timeout=120)
    assert refused.returncode == os.EX_CONFIG
    assert "Another program holds it" in refused.stderr

    nodes.kill("actuator_driver")
    anna = Remote(nodes, "anna")
    assert anna.move([0.01] * 3) == "stopped"
    assert nodes.command("resume").returncode == 0
    assert line.positions("anna") == [0.0] * 3
    assert anna.move([0.01] * 3) == ""


def test_a_new_client_is_answered_though_its_announcement_was_lost(start_nodes):
    nodes = start_nodes({"actuator_driver": {}})
    assert nodes.call(Trigger, "resume").success
    driver = psutil.Process(nodes.pid("actuator_driver"))
    driver.suspend()
    with socket.socket(type=socket.SOCK_DGRAM) as filler:
        for port in {each.laddr.port for each in driver.net_connections("udp4")}:
            for size in [60_000] * 600 + [1] * 300:
                filler.sendto(bytes(size), ("127.0.0.1", port))
    nodes.listen(Header, "unheard")  # the driver's sockets are full, and word of later readers queues behind this one
    driver.resume()
    assert nodes.call(Trigger, "resume").success
    assert nodes.call(Trigger, "stop").success


def test_a_move_outlasts_the_wait_for_a_client_that_has_left(real_port, start_nodes, tmp_path):
    line, _ = real_port()
    fleet = tmp_path / "fleet.yaml"
    fleet.write_text(fleet.read_text().replace("speed_mm_s: 140", "speed_mm_s: 10"))
    nodes = start_nodes({"actuator_driver": {}}, fleet=fleet)
    anna, leaving = Remote(nodes, "anna"), nodes.node.create_client(FleetState, "fleet_state")
    assert nodes.call(FleetState, "fleet_state").mannequins
    anna.until("holding")
    anna.send([0.02] * 3)
    anna.until("moving")
    driver = psutil.Process(nodes.pid("actuator_driver"))
    driver.suspend()
    leaving.call_async(FleetState.Request())
    nodes.node.destroy_client(leaving)
    driver.resume()
    assert nodes.wait(lambda: anna.outcomes)
    assert anna.outcomes[0].code == ""
    assert line.positions("anna") == pytest.approx([0.02] * 3)


def test_the_lifecycle_opens_the_port_and_then_allows_motion(real_port, start_nodes, tmp_path):
    line, sent = real_port()
    line.boards["bea"].reset()
    nodes = start_nodes({"actuator_driver": {"autostart": False}}, fleet=tmp_path / "fleet.yaml")
    anna, diagnostics = Remote(nodes, "anna"), nodes.listen(DiagnosticArray, "/diagnostics")

    def change(transition):
        request = ChangeState.Request(transition=Transition(id=transition))
        assert nodes.call(ChangeState, "actuator_driver/change_state", request).success

    def levels():
        ours = (status for array in diagnostics for status in array.status if status.name.startswith(nodes.namespace))
        return {status.name.split()[-1]: status.level for status in ours}

    assert (anna.move([0.01] * 3), sent) == ("inactive", b"")
    change(Transition.TRANSITION_CONFIGURE)
    checked = nodes.call(FleetState, "check_wiring").mannequins
    assert [state.status for state in checked] == ["holding", "needs_home"]
    assert anna.move([0.01] * 3) == "inactive"
    change(Transition.TRANSITION_ACTIVATE)
    assert anna.move([0.01] * 3) == ""
    assert nodes.wait(lambda: levels() == {"anna": DiagnosticStatus.OK, "bea": DiagnosticStatus.ERROR})
    assert nodes.command("home", "bea").stdout == "bea is home.\n"


def test_stop_is_served_during_a_jog_and_ctrl_c_holds_a_move(real_port, start_nodes, tmp_path):
    line, _ = real_port()
    fleet = tmp_path / "fleet.yaml"
    fleet.write_text(fleet.read_text().replace("speed_mm_s: 140", "speed_mm_s: 2"))
    nodes = start_nodes({"actuator_driver": {}}, fleet=fleet)
    anna, jogs = Remote(nodes, "anna"), nodes.node.create_client(Jog, "jog")
    anna.until("holding")
    assert nodes.wait(jogs.service_is_ready)
    jog = jogs.call_async(Jog.Request(mannequin="anna", actuator="hip", position=0.04))
    anna.until("moving")
    assert nodes.call(Trigger, "stop").success
    assert not line.moving("anna")
    assert nodes.wait(jog.done)
    assert jog.result().outcome.code == "stopped"

    nodes.call(Trigger, "resume")
    anna.send([0.04] * 3)
    assert nodes.wait(lambda: line.moving("anna"))
    os.kill(nodes.pid("actuator_driver"), signal.SIGINT)
    assert nodes.wait(lambda: anna.outcomes)
    assert (anna.outcomes[0].code, line.moving("anna")) == ("inactive", False)


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGHUP])
def test_an_interrupted_jog_stops_the_mannequin(real_port, start_nodes, tmp_path, interruption):
    line, _ = real_port()
    fleet = tmp_path / "fleet.yaml"
    fleet.write_text(fleet.read_text().replace("speed_mm_s: 140", "speed_mm_s: 1"))
    nodes = start_nodes({"actuator_driver": {}}, fleet=fleet)
    Remote(nodes, "anna").until("holding")
    with nodes.started("jog", "anna", "hip", "40mm") as jog:
        assert nodes.wait(lambda: line.moving("anna"))
        jog.send_signal(interruption)
        assert "resume" in jog.stderr.read()
    assert (jog.returncode, line.moving("anna")) == (130, False)


def test_a_simulated_fleet_is_ready_unhomed_and_obeys_the_operator(start_nodes):
    nodes = start_nodes({"actuator_driver": {}, "simulator": {}})
    small = Remote(nodes, "female_small")
    covers = nodes.listen(Cover, "mannequins/female_small/cover", qos.LATCHED)

    def bust():
        taped = nodes.call(TapeCover, "tape_cover", TapeCover.Request(mannequin="female_small"))
        return dict(zip(taped.names, taped.values, strict=True))["bust_girth"]

    small.until("holding")
    parked = bust()
    assert small.move([0.02] * 24, label="Ada\x1b[2J") == ""
    assert bust() > parked + 0.05
    assert nodes.wait(lambda: covers and list(covers[-1].positions) == pytest.approx([0.02] * 24))
    shown = nodes.command("status").stdout
    assert "Ada\\x1b[2J" in shown
    assert shown.count("nobody's") == 5

    assert nodes.command("jog", "female_small", "belly", "25mm").returncode == 0
    status = json.loads(nodes.command("status", "--json").stdout.splitlines()[0])
    assert (status["shape"], status["commanded"]["belly"], status["measured"]) == (None, 0.025, {})
    assert nodes.command("park", "female_small").returncode == 0
    assert small.move([0.02] * 24) == "parked"
    assert nodes.command("park", "female_small", "--done").returncode == 0
    assert small.move([0.01] * 24) == ""

    nodes.kill("simulator")
    assert nodes.wait(lambda: small.states[-1].status == "holding" and not small.states[-1].shape_id)
    assert small.move([0.01] * 24) == ""


def test_status_never_passes_the_last_customers_shape_off_as_a_result(studio):
    typed = messages.to_values({"bust_girth": 0.95, "waist_girth": 0.76, "hip_girth": 1.01})
    fitting = studio.fit(typed=typed, gender="female", customer="ada")
    assert f"The last fitting (ada) is on {fitting.mannequin}." in studio.command("status").stdout
    assert not studio.fit(scan=to_message(Scan(np.zeros((9, 3))), Header()), customer="bo").done
    shown = studio.command("status").stdout
    assert "The last fitting (bo) failed, so no shape above is its result." in shown
    assert fitting.id in shown


def test_status_does_not_say_that_stop_is_in_force_once_it_is_lifted(studio):
    assert studio.call(Trigger, "stop").success
    fitting = studio.fit(typed=messages.to_values({"stature": 1.7}), customer="cy")
    assert studio.call(Trigger, "resume").success and fitting.code == "stopped"
    shown = studio.command("status").stdout
    assert "The last fitting (cy) was ended by `stop`" in shown and "resume" not in shown
