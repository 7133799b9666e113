"""A whole studio whose booth exports files in millimetres."""

from contextlib import contextmanager

import numpy as np
import pytest
import yaml
from graph import running
from rcl_interfaces.srv import GetParameters
from watched import Watcher, person_scan

from bodyform.mannequin.fleet import load_fleet
from bodyform_msgs.action import Calibrate, Fit
from bodyform_msgs.msg import WaitingScans
from bodyform_nodes import qos
from bodyform_nodes.trial import trial_studio


@pytest.fixture(scope="module")
def booth(tmp_path_factory):
    folder, exports = tmp_path_factory.mktemp("booth"), tmp_path_factory.mktemp("exports")
    scanner, measurer = {"export_folder": str(exports), "export_quiet": 0.02}, {"unit": "mm"}
    nodes = {"/**/scanner": {"ros__parameters": scanner}, "/**/measurer": {"ros__parameters": measurer}}
    (folder / "booth.yaml").write_text(yaml.safe_dump(nodes))
    with running(folder, params=folder / "booth.yaml") as studio:
        yield Watcher(studio), exports


def test_a_claim_names_neither_an_earlier_export_nor_one_that_overtakes_its_own(booth):
    watcher, exports = booth
    studio, stages = watcher.studio, []
    waiting = studio.listen(WaitingScans, "waiting_scans", qos.LATCHED)

    @contextmanager
    def exporting(name):
        """A file is not taken while it is open."""
        before = set(waiting[-1].ids)
        with (exports / name).open("wb", buffering=0) as file:
            file.write(b"1 2 3\n")
            assert studio.wait(lambda: set(waiting[-1].ids) - before)
            yield

    assert studio.wait(lambda: waiting)
    with exporting("earlier.xyz"):
        assert studio.wait(lambda: studio.fit(source=Fit.Goal.NEXT, wait=0.1).code == "scans_waiting", 30)
    assert studio.wait(lambda: watcher.fittings)
    studio.send(Fit, "fit", Fit.Goal(source=Fit.Goal.NEXT, customer="new"), stages.append)
    assert studio.wait(lambda: stages)
    with exporting("slow.xyz"):
        (exports / "quick.xyz").write_text("1 2 3\n")
        assert studio.wait(lambda: len(watcher.fittings) == 2)
    assert studio.wait(lambda: len(watcher.fittings) == 3)
    assert [fitting.customer for fitting in watcher.fittings] == ["", "", "new"]
    assert watcher.records.get(watcher.fittings[2].id).source == str(exports / "slow.xyz")


def test_a_unit_that_is_typed_wins_over_the_measurers(booth, tmp_path):
    np.savetxt(tmp_path / "jo.xyz", 100 * person_scan(1, count=20_000).points, "%.2f")
    fitted = booth[0].studio.command("fit", tmp_path / "jo.xyz", "--unit", "cm")
    assert fitted.returncode == 0, fitted.stderr


def test_a_calibration_ends_as_soon_as_its_scanner_has_restarted(booth):
    studio, feedback = booth[0].studio, []
    goal = studio.send(Calibrate, "calibrate", Calibrate.Goal(mannequin="male_large"), feedback.append)
    assert studio.wait(lambda: feedback and feedback[-1].taken)
    studio.kill("scanner")
    result = goal.get_result_async()
    assert studio.wait(result.done)
    (load_fleet().dictionaries / "male_large.unfinished.json").unlink()  # other studios would resume from it
    assert "The scanner node has restarted" in result.result().result.message


def test_a_trial_takes_the_parameters_of_a_namespace_and_leaves_its_export_folder_alone(tmp_path):
    (params := tmp_path / "a.yaml").write_text(
        f"/a/scanner: {{ros__parameters: {{export_folder: {tmp_path}}}}}\n"
        "a:\n  interpolator: {ros__parameters: {method: paper}}\n"
        "/b/interpolator: {ros__parameters: {method: nonsense}}\n"
    )
    with trial_studio(params=params, namespace="a") as studio:
        asked = [("interpolator", "method"), ("scanner", "export_folder"), ("scanner", "watch_exports")]
        method, folder, watching = (
            studio.call(GetParameters, f"{node}/get_parameters", GetParameters.Request(names=[name])).values[0]
            for node, name in asked
        )
        assert (method.string_value, folder.string_value, watching.bool_value) == ("paper", str(tmp_path), False)
        assert not studio.node.count_publishers("waiting_scans")
