"""A studio on a port that it takes for real, with every option on, when things go wrong."""

import os
import resource
import signal
from pathlib import Path

import numpy as np
import pytest
from builtin_interfaces.msg import Time
from kills import MOMENTS, Killer
from watched import MANNEQUINS, Watcher, person_scan, wired_studio

from bodyform.measure.person import Scanned
from bodyform.measure.statistics import draw_people, typed
from bodyform.population.forms import FormOptions, study_forms
from bodyform.population.saved import load_forms, save_forms
from bodyform.scan.cloud import Scan
from bodyform.scan.read import read_scan
from bodyform_msgs.action import Fit
from bodyform_msgs.msg import Classification, MannequinCommand, Measurements, MoveOutcome, Order
from bodyform_nodes import messages, qos

TAPED = {"stature": 1.68, "bust_girth": 0.95, "waist_girth": 0.78, "hip_girth": 1.02}
SPECKS = Scan(np.eye(3, dtype=np.float32))  # refused at once


@pytest.fixture(scope="module")
def wired(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wired")
    (folder / "chart.csv").write_text("size,bust_girth_cm\nslim,84-92\nfull,92-104\n")
    drawn = draw_people("female", 60, np.random.default_rng(0))
    people = [Scanned("", typed({name: drawn[name][row] for name in TAPED})) for row in range(60)]
    save_forms(folder / "forms.json", study_forms(people, FormOptions(names=tuple(TAPED))).saved)
    advice = {"size_chart": str(folder / "chart.csv"), "forms": str(folder / "forms.json")}
    with wired_studio(folder, queue_limit=2, keep_scans=True, **advice) as found:
        yield found


@pytest.fixture(scope="module")
def apart(tmp_path_factory):
    """Each node in a process of its own, as when a stage is replaced."""
    with wired_studio(tmp_path_factory.mktemp("apart"), apart=True) as found:
        yield found


@pytest.fixture
def watcher(wired):
    return wired[0]


@pytest.fixture(scope="module")
def scan():
    return person_scan(3, "male")


def positions(line):
    return [line.positions(name) for name in MANNEQUINS]


def test_a_recording_played_back_moves_nothing_and_stores_nothing(wired, scan):
    watcher, line = wired
    studio, kinds = watcher.studio, {"measurements": Measurements, "order": Order, "classification": Classification}
    heard = {topic: studio.listen(kind, topic) for topic, kind in kinds.items()}
    players = {topic: studio.node.create_publisher(kind, topic, qos.EVENTS) for topic, kind in kinds.items()}
    cloud = watcher.cloud(scan)
    fitting = watcher.outcome(watcher.send(cloud))
    assert watcher.outcome(watcher.send(person_scan(4, "male"))).done and fitting.done
    held, records = positions(line), watcher.records.find()

    topic = f"mannequins/{fitting.mannequin}"
    outcomes = studio.listen(MoveOutcome, f"{topic}/outcome")
    commands = studio.node.create_publisher(MannequinCommand, f"{topic}/command", qos.EVENTS)
    assert watcher.outcome(watcher.send(cloud), 2).code == "repeated_scan"
    assert watcher.outcome(watcher.send(watcher.cloud(scan, Time(sec=1_700_000_000)))).code == "old_scan"
    for name, player in players.items():
        player.publish(heard[name][0])
    commands.publish(MannequinCommand(id="old", stamp=Time(sec=1_700_000_000), positions=fitting.positions))
    assert studio.wait(lambda: {outcome.code for outcome in outcomes} == {"repeated", "stale"}), outcomes
    assert (positions(line), watcher.records.find()) == (held, records)


def test_a_fitting_names_a_size_of_the_studios_chart_and_one_of_its_forms(watcher):
    fitting = watcher.studio.fit(typed=messages.to_values(TAPED), gender="female")
    assert (fitting.recommended_size, fitting.simulated, list(fitting.achieved)) == ("full", False, [])
    assert messages.from_values(fitting.ease) == {"bust_girth": pytest.approx(0.03)}
    assert fitting.form == load_forms(watcher.studio.folder / "forms.json").assign(typed(TAPED), "female") != ""
    assert watcher.records.get(fitting.id).advice["Body form"] == fitting.form


def test_a_raw_scan_is_kept_on_request_for_its_owner_alone(watcher):
    id = watcher.outcome(watcher.send(SPECKS)).id
    kept = watcher.records.get(id).source
    assert (read_scan(kept).points == SPECKS.points).all()
    assert Path(kept).stat().st_mode & 0o077 == 0


def test_scans_past_the_limit_are_refused_aloud_and_the_rest_wait(watcher):
    os.kill(watcher.studio.pid("measurer"), signal.SIGSTOP)
    ids = [watcher.send(SPECKS) for _ in range(3)]
    refused = watcher.outcome(ids[2])
    os.kill(watcher.studio.pid("measurer"), signal.SIGCONT)
    assert refused.code == "queue_full"
    assert not {watcher.outcome(id).code for id in ids[:2]} & {"queue_full", "timed_out"}


def test_a_full_disk_is_reported_and_damages_no_record(watcher, scan):
    pid, records = watcher.studio.pid("studio"), watcher.records.find()
    limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    fitting = watcher.outcome(watcher.send(scan))
    resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)
    assert (fitting.done, fitting.code) == (False, "records_unavailable")
    assert watcher.records.find() == records
    assert watcher.outcome(watcher.send(scan)).done


def test_two_studios_do_not_hear_each_other(studio, watcher, scan):
    other, before = Watcher(studio), len(watcher.commanded())
    theirs, ours = other.outcome(other.send(scan)), watcher.outcome(watcher.send(SPECKS))
    assert theirs.done, theirs.message
    assert len(watcher.commanded()) == before
    assert not watcher.outcomes(theirs.id) and not other.outcomes(ours.id)
    assert not watcher.records.get(theirs.id)


@pytest.mark.parametrize(
    ("layout", "node", "moment", "codes"),
    [
        ("wired", "measurer", MOMENTS[0], {""}),
        ("wired", "classifier", MOMENTS[0], {""}),
        ("apart", "classifier", MOMENTS[0], {""}),
        ("apart", "interpolator", MOMENTS[0], {""}),
        ("wired", "studio", MOMENTS[0], {"interrupted"}),
        ("wired", "studio", MOMENTS[1], {"interrupted", ""}),
    ],
)
def test_a_killed_node_is_restarted_and_its_fitting_is_reported(request, layout, node, moment, codes):
    killer = Killer(*request.getfixturevalue(layout))
    fitting, _, faults = killer.kill(node, moment)
    assert killer.watcher.records.get(fitting.id) or not list(killer.studio.folder.glob(f"kept-scans/{fitting.id}*"))
    assert fitting.code in codes
    assert faults == []


def test_a_stage_that_is_only_slow_is_asked_again_and_still_commands_once(apart, scan):
    watcher, _ = apart
    studio, asked = watcher.studio, watcher.studio.listen(Classification, "classification")
    os.kill(studio.pid("interpolator"), signal.SIGSTOP)
    id = watcher.send(scan)
    assert studio.wait(lambda: len(asked) == 2)
    studio.listen(Classification, "classification")  # as a successor that is slow to start would
    assert studio.wait(lambda: len(asked) == 3)
    os.kill(studio.pid("interpolator"), signal.SIGCONT)
    assert watcher.outcome(id).done
    assert len(watcher.commanded(id)) == 1


def test_a_new_interpolator_keeps_its_command_until_it_has_found_the_driver(watcher, scan):
    studio, asked = watcher.studio, watcher.studio.listen(Classification, "classification")
    killer = Killer(watcher)
    assert studio.wait(lambda: all(killer.states))
    os.kill(studio.pid("actuator_driver"), signal.SIGSTOP)
    killer.restart("interpolator")
    id = watcher.send(scan)
    assert studio.wait(lambda: asked)
    os.kill(studio.pid("actuator_driver"), signal.SIGCONT)
    assert watcher.outcome(id).done
    assert len(watcher.commanded(id)) == 1


def test_a_stage_that_stays_silent_is_named(watcher, scan):
    os.kill(watcher.studio.pid("classifier"), signal.SIGSTOP)
    fitting = watcher.outcome(watcher.send(scan))
    Killer(watcher).restart("classifier")
    assert fitting.code == "timed_out"
    assert "classifier" in fitting.message


def test_restarting_idle_nodes_moves_nothing_and_stores_nothing(wired):
    watcher, line = wired
    before = positions(line), watcher.records.find(), watcher.commanded(), len(watcher.fittings)
    Killer(*wired).restart("classifier", "interpolator", "actuator_driver")
    assert watcher.studio.fit(source=Fit.Goal.NEXT, wait=0.5).code == "no_scan"
    assert (positions(line), watcher.records.find(), watcher.commanded(), len(watcher.fittings)) == before
    assert watcher.studio.fit(typed=messages.to_values({"stature": 1.7})).done
