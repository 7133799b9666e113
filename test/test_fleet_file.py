"""Mistakes in the fleet file are refused with their key and cause."""

import pytest

from bodyform.files.refusal import Refusal
from bodyform.mannequin.fleet import load_fleet

FLEET = """\
format: fleet
version: 1
ports:
  main: {path: /dev/serial/by-id/maestro}
mannequins:
  anna: &anna
    gender: female
    size: small
    port: main
    device: 1
    channels: 12
    levels: {bust_girth: 1.16, underbust_girth: 1.09, waist_girth: 1.03, hip_girth: 0.83}
    actuators:
      - {name: bust, channel: 6, stroke_mm: 40, group: bust, feedback: {channel: 0}}
      - {name: hip, channel: 7, stroke_mm: 30, pulse_us: [2000, 1000], speed_mm_s: 15, group: hip}
  bea: {<<: *anna, device: 2}
"""


def load(folder, text, encoding="utf-8"):
    (folder / "fleet.yaml").write_bytes(text.encode(encoding))
    return load_fleet(folder / "fleet.yaml")


def test_the_shipped_fleet_names_no_real_port():
    fleet = load_fleet()
    assert len(fleet.mannequins) == 6
    assert all(map(fleet.simulated, fleet.mannequins))


def test_a_reversed_actuator_maps_stroke_to_pulse_and_back(tmp_path):
    hip = load(tmp_path, FLEET).mannequin("bea").actuators[1]
    assert [hip.pulse(position) for position in (0, 0.0075, 0.03)] == [8000, 7000, 4000]
    assert hip.position(7000) == pytest.approx(0.0075)
    assert hip.top_speed == 20


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    assert load(tmp_path, FLEET.replace("\n", "\r\n"), encoding) == load(tmp_path, FLEET)


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("stroke_mm: 30", "stroke: 30", "mannequins.anna.actuators.1.stroke: there is no such key"),
        ("    device: 1\n", "", "mannequins.anna.device: this key is missing"),
        ("stroke_mm: 30", "stroke_mm: 0.03", "actuators.1.stroke_mm: Input should be greater than or equal to 1"),
        ("stroke_mm: 30", "stroke_mm: .nan", "actuators.1.stroke_mm: Input should be a finite number"),
        ("stroke_mm: 30", "stroke_mm: 30,5", "actuators.1.5: Keys should be strings"),
        ("device: 1", "device: 010", "010 at line 10 would be read as octal"),
        ("version: 1\n", "", "Add `version: 1`"),
        ("channel: 7", "channel: on", "actuators.1.channel: it should be a number"),
        ("channel: 7", "channel: 0", "mannequins.anna: channel 0 is used 2 times"),
        ("channel: 7", "channel: 12", "channel 12 is not on a board of 12 channels"),
        ("{channel: 0}", "{channel: 12}", "feedback.channel: Input should be less than or equal to 11"),
        ("[2000, 1000]", "[8000, 4000]", "pulse_us.0: Input should be less than or equal to 4080"),
        ("speed_mm_s: 15", "speed_mm_s: 0.1", "actuators.1: speed_mm_s is below the slowest"),
        ("device: 2", "device: 1", "ports.main: device 1 is used 2 times"),
        ("device: 2", "device: 2, port: spare", "mannequins.bea.port: spare is not listed"),
        ("device: 2", "device: 2, switch: 1", "mannequins.bea.switch"),
        ("maestro}", "maestro, selector: {device: 9}}", "mannequins.anna.switch"),
        ("/dev/serial/by-id/maestro", "COM3", "ports.main.path: write `simulated`, or a device"),
        ("ports:\n", "ports:\n  spare: {path: /dev/serial/by-id/maestro}\n", "the path /dev/serial/by-id/maestro"),
        ("  bea:", "  anna:", "the key anna is used 2 times"),
        ("  bea:", "  size-12:", "mannequins.size-12: a name starts with a letter"),
        ("    size", "\tsize", "line 8"),
        ("version: 1", "version: 2", "version 2"),
        ("version: 1", "version: " + "[" * 2000, "not valid YAML"),
        ("version: 1", "#" * 1_000_000, "over 1,000,000 bytes"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_refused_by_key_and_cause(tmp_path, right, wrong, said):
    with pytest.raises(Refusal, match=r"fleet\.yaml") as refused:
        load(tmp_path, FLEET.replace(right, wrong))
    assert said in refused.value.message
