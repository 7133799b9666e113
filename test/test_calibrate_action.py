"""Calibration and correction through the running studio."""

import pytest
from mannequins import WOMAN, worst_girth
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import Header

from bodyform.mannequin.fleet import load_fleet
from bodyform.mannequin.store import Dictionaries
from bodyform.scan.cloud import Scan
from bodyform.sim.mannequin import SimulatedMannequin
from bodyform_msgs.action import Calibrate
from bodyform_msgs.msg import Measurements
from bodyform_nodes import messages, qos
from bodyform_nodes.clouds import to_message


@pytest.fixture
def dictionaries():
    """The shared studio's. What a test adds is removed, which brings the shipped ones back."""
    fleet = load_fleet()
    yield Dictionaries(fleet)
    for path in fleet.dictionaries.glob("*.json"):
        path.unlink()


def test_a_calibration_holds_the_scanner_resumes_takes_only_fresh_scans_and_makes_no_fitting(studio, dictionaries):
    measured, feedback = studio.listen(Measurements, "measurements"), []
    goal = studio.send(Calibrate, "calibrate", Calibrate.Goal(mannequin="male_large", scans=11), feedback.append)
    assert studio.wait(lambda: feedback and feedback[-1].taken >= 2)
    assert studio.act(Calibrate, "calibrate", Calibrate.Goal(mannequin="male_small")).code == "busy"
    goal.cancel_goal_async()
    result = goal.get_result_async()
    assert studio.wait(result.done)
    assert result.result().result.code == Calibrate.Result.CANCELLED

    taken, resumed = feedback[-1].taken, []
    parked = SimulatedMannequin(load_fleet().mannequin("male_large"))
    stale = to_message(Scan(parked.vertices(), parked.faces), Header(stamp=messages.now(studio.node)))
    scans = studio.node.create_publisher(PointCloud2, "calibration/scan", qos.EVENTS)

    def hear(feedback):
        resumed.append(feedback)
        scans.publish(stale)

    done = studio.act(Calibrate, "calibrate", Calibrate.Goal(mannequin="male_large", scans=11), hear)
    studio.node.destroy_publisher(scans)
    assert done.code == "", done.message
    assert resumed[0].taken >= taken
    assert done.dictionary == str(dictionaries.path("male_large"))
    assert len(dictionaries.of("male_large").templates) == 11
    assert done.largest[0] - done.smallest[0] == pytest.approx(0.24, abs=0.02), "a scan from before a move was used"
    assert not measured


def test_a_fitting_can_be_rescanned_and_corrected(studio, dictionaries):
    fitting = studio.fit(typed=messages.to_values(WOMAN), gender="female", corrections=1, customer="dee")
    assert fitting.code == "", fitting.message
    assert worst_girth(messages.from_values(fitting.achieved), WOMAN) < 0.003
    assert len(dictionaries.of(fitting.mannequin).rescans) == 1
    shown = studio.command("status").stdout
    assert f"The last fitting (dee) is on {fitting.mannequin}." in shown and "correction" not in shown
