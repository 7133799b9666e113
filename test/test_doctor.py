"""`bodyform doctor` names each fault with its remedy, and moves nothing."""

import json
from contextlib import closing

import pytest

from bodyform.cli.main import main
from bodyform.files.folder import RECORDS_FILE
from bodyform.files.refusal import Refusal
from bodyform.hardware.line import Line
from bodyform.mannequin.fleet import SHIPPED_FLEET, load_fleet
from bodyform.sim.controller_line import EmulatedLine
from bodyform.studio import checkup
from bodyform.studio.records import Records
from bodyform_nodes.checkup import check_graph


@pytest.fixture
def fleet_file(tmp_path):
    """The shipped fleet on a real port, which is not plugged in."""
    path = tmp_path / "fleet.yaml"
    path.write_text(SHIPPED_FLEET.read_text().replace("path: simulated", f"path: {tmp_path / 'port'}"))
    return path


def test_every_fault_is_named_in_one_run_and_fails_it(fleet_file, tmp_path, capsys):
    Records(tmp_path / RECORDS_FILE).path.chmod(0o644)
    (params := tmp_path / "params.yaml").write_text("/**/studio:\n  ros__parameters: {keep_day: 30, deadline: 20}\n")
    status = main(
        ["doctor", "--fleet", str(fleet_file), "--data-folder", str(tmp_path), "--params", str(params), "--json"]
    )
    found = {line["check"]: line for line in map(json.loads, capsys.readouterr().out.splitlines())}
    assert status == 1
    assert [name for name, line in found.items() if line["status"] == "ok"] == [
        "libraries",
        "models",
        "data folder",
        "fleet",
    ]
    assert "chmod 600" in found["records"]["message"]
    assert found["port main"]["code"] == "no_port"
    assert "bodyform calibrate male_small" in found["dictionary male_small"]["message"]
    assert "No node reads keep_day for studio." in found["ROS and parameters"]["message"]


def test_a_port_is_asked_without_motion_and_a_silent_board_is_named(fleet_file, tmp_path, monkeypatch):
    fleet, moved = load_fleet(fleet_file), []
    port = fleet.ports["main"]
    line = EmulatedLine(port, fleet.mannequins, tmp_path / "port")
    try:
        for board in line.boards.values():
            board.on_targets = lambda: moved.append(True)
        assert "Every board answers" in checkup.check_port(fleet, "main")
        with closing(Line(port, port.path)) as driver:
            driver.open()
            assert "in use" in checkup.check_port(fleet, "main")
        del line.boards["male_large"]
        monkeypatch.setattr(checkup, "WAKING", 0)
        with pytest.raises(Refusal, match=r"No answer from male_large\. .*serial mode"):
            checkup.check_port(fleet, "main")
    finally:
        line.unplug()
    assert not moved


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("studio:\n  keep_days: 30\n", "ros__parameters"),
        ("{", "not YAML"),
        ("/**:\n  ros__parameters: {fleet: real.yaml}\n", "fleet:="),
        ("/studio/scanner:\n  ros__parameters: {export_quiet: 2}\n", "sets /studio/scanner, which is not in the"),
    ],
)
def test_a_malformed_parameter_file_starts_no_node(tmp_path, text, cause):
    (tmp_path / "params.yaml").write_text(text)
    with pytest.raises(Refusal, match=cause):
        check_graph(tmp_path / "params.yaml")


@pytest.mark.parametrize(("key", "namespace"), [("classifier", ""), ("/a/classifier", "a")])
def test_a_bad_value_is_found_under_a_nodes_plain_name(tmp_path, key, namespace):
    (tmp_path / "params.yaml").write_text(f"{key}:\n  ros__parameters: {{method: guess}}\n")
    with pytest.raises(Refusal, match="classifier's parameter method"):
        check_graph(tmp_path / "params.yaml", namespace)


def test_an_export_folder_that_is_not_there_is_named(tmp_path):
    (tmp_path / "params.yaml").write_text(f"/**/scanner:\n  ros__parameters: {{export_folder: {tmp_path}/exprots}}\n")
    with pytest.raises(Refusal, match="exprots is no folder"):
        check_graph(tmp_path / "params.yaml")


def test_damaged_records_are_named(tmp_path):
    (tmp_path / RECORDS_FILE).touch(0o600)
    (tmp_path / RECORDS_FILE).write_text("not a database, though long enough to be taken for one")
    with pytest.raises(Refusal, match="not a database"):
        checkup.check_records(tmp_path)
