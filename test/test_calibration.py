"""Learning a mannequin from scans or a spreadsheet, and correcting a cover that has slackened."""

import numpy as np
import pytest
from mannequins import PETITE, WOMAN, fleet_in, taped_rig, worst_girth
from scipy.spatial.transform import Rotation

from bodyform.cli.main import main
from bodyform.files.refusal import Refusal
from bodyform.mannequin.calibrate import Rig, calibrate, correct, planned_shapes
from bodyform.mannequin.choose import shape_for
from bodyform.mannequin.dictionary import build_dictionary, to_positions
from bodyform.mannequin.fleet import load_fleet
from bodyform.mannequin.interpolate import shape_on
from bodyform.mannequin.scanned import measure_torso
from bodyform.mannequin.store import Dictionaries
from bodyform.mannequin.templates import read_templates
from bodyform.mannequin.torso import GIRTHS
from bodyform.measure.statistics import typed
from bodyform.scan.cloud import Scan
from bodyform.sim.booth import Booth, scan_mesh
from bodyform.sim.mannequin import SimulatedMannequin
from bodyform.sim.mannequin_rig import booth_rig
from bodyform.sim.people import random_person

BOOTH = Booth(points=80_000)


@pytest.fixture(scope="module")
def torso():
    torso = SimulatedMannequin(load_fleet().mannequin("male_small"))
    torso.move(planned_shapes(torso.mannequin, 4)[-1])
    return torso


@pytest.fixture(scope="module")
def cloud(torso):
    return scan_mesh(*torso.on_stand(), np.random.default_rng(0), BOOTH)


def test_a_scanned_torso_measures_the_same_in_any_unit_and_frame(torso, cloud):
    on_platform = scan_mesh(*torso.on_stand(), np.random.default_rng(0), Booth(80_000, platform=0.15, walls=True))
    scans = [
        Scan(cloud),
        Scan(cloud * (-1, -1, 1) / 0.0254),
        Scan(Rotation.from_rotvec((2, 0.5, -1)).apply(cloud) * 1000 + 700),
        Scan(on_platform),
        Scan(torso.vertices()[:, [1, 2, 0]], torso.faces),
    ]
    for scan in scans:
        assert measure_torso(scan, torso.mannequin) == pytest.approx(torso.measure(), abs=0.0015)


def test_a_person_half_a_torso_and_an_empty_booth_are_no_torso(torso, cloud):
    customer = random_person(np.random.default_rng(3), "female")
    halved, floor = cloud[cloud[:, 0] > 0], cloud[cloud[:, 2] < 0.01]
    for scan in (Scan(customer.vertices, customer.faces), Scan(halved), Scan(floor), Scan(cloud[:10])):
        with pytest.raises(Refusal) as refused:
            measure_torso(scan, torso.mannequin)
        assert refused.value.code == "no_torso"


def test_the_manuals_seventh_mannequin_is_calibrated_and_fitted_and_its_fixed_back_is_reported(tmp_path, capsys):
    fleet = fleet_in(tmp_path)
    assert main(["calibrate", "petite", "--fleet", str(tmp_path / "fleet.yaml"), "--simulate", "--scans", "14"]) == 0
    assert "Cross-validated error" in capsys.readouterr().out
    target = PETITE | {"cross_shoulder": 0.35, "back_waist_length": 0.36}
    found = shape_for(fleet, Dictionaries(fleet), typed(target), "female", "small")
    petite, rig = taped_rig(fleet, "petite")
    rig.move(found.positions)
    assert found.mannequin == "petite"
    assert worst_girth(petite.measure(), PETITE) < 0.005
    assert found.out_of_reach == pytest.approx({"back_waist_length": 0.03}, abs=0.005)


def interrupted(fleet, after):
    _, rig = taped_rig(fleet, "petite")

    def crash(taken):
        if taken == after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        calibrate(fleet, "petite", rig, 20, progress=crash)


@pytest.mark.parametrize(("restart", "first"), [(False, 7), (True, 0)])
def test_a_calibration_resumes_with_no_scan_lost_unless_it_is_restarted(tmp_path, restart, first):
    fleet, heard = fleet_in(tmp_path), []
    interrupted(fleet, 7)
    with pytest.raises(Refusal, match="no size dictionary"):
        Dictionaries(fleet).of("petite")
    dictionary = calibrate(fleet, "petite", taped_rig(fleet, "petite")[1], 20, restart=restart, progress=heard.append)
    assert heard == list(range(first, 20))
    assert len({template.positions for template in dictionary.templates}) == 20
    assert [path.name for path in fleet.dictionaries.iterdir()] == ["petite.json"]


def test_scans_of_other_settings_are_not_resumed(tmp_path):
    interrupted(fleet_in(tmp_path), 3)
    fleet = fleet_in(tmp_path, ("stroke_mm: 25", "stroke_mm: 20"))
    with pytest.raises(Refusal, match="--restart"):
        calibrate(fleet, "petite", taped_rig(fleet, "petite")[1])


def test_a_simulated_fleet_never_writes_over_a_real_dictionary(tmp_path):
    fleet, name, rig = fleet_in(tmp_path), "female_small", Rig(pytest.fail, pytest.fail)
    dictionaries = Dictionaries(fleet)
    simulated = dictionaries.of(name)
    path = dictionaries.save(simulated.model_copy(update={"simulated": False}))
    real = path.read_bytes()
    for write in (
        lambda: calibrate(fleet, name, rig),
        lambda: correct(fleet, name, rig, WOMAN, np.zeros(24), 1),
        lambda: dictionaries.save(simulated),
    ):
        with pytest.raises(Refusal, match="a real mannequin's"):
            write()
    assert path.read_bytes() == real


@pytest.mark.parametrize("scans", [7, 61])
def test_too_few_or_too_many_scans_are_refused_before_anything_moves(tmp_path, scans):
    with pytest.raises(Refusal, match=f"not {scans}"):
        calibrate(fleet_in(tmp_path), "petite", Rig(pytest.fail, pytest.fail), scans)


def test_two_corrections_mend_a_slack_cover_and_the_next_fitting_profits(tmp_path):
    fleet = fleet_in(tmp_path, ("slack: 0.0", "slack: 0.01"))
    mannequin, running = fleet.mannequin("female_small"), Dictionaries(fleet)
    slack, positions = SimulatedMannequin(mannequin), shape_on(mannequin, running.of("female_small"), WOMAN).positions
    slack.move(positions)
    assert worst_girth(slack.measure(), WOMAN) > 0.007
    correct(fleet, "female_small", booth_rig(slack, np.random.default_rng(0)), WOMAN, positions, 2)
    assert worst_girth(slack.measure(), WOMAN) < 0.003
    smaller = {name: 0.95 * value for name, value in WOMAN.items()}
    slack.move(shape_on(mannequin, running.of("female_small"), smaller).positions)
    assert worst_girth(slack.measure(), smaller) < 0.003
    assert len(running.of("female_small").rescans) == 2


def test_a_rescan_of_another_mannequin_teaches_nothing(tmp_path):
    fleet = fleet_in(tmp_path)
    _, other = taped_rig(fleet, "female_medium")
    with pytest.raises(Refusal, match="stands undressed before the scanner"):
        correct(fleet, "female_small", other, WOMAN, np.full(24, 0.02), 2)
    assert not fleet.dictionaries.exists()


def spreadsheet(fleet, folder, settings):
    """As a European studio would save it: semicolons, decimal commas and a title."""
    torso, _ = taped_rig(fleet, "petite")
    header = "Bust position (mm);ribs_position_mm;Belly (mm);Loins (cm);Hips position mm;shoulders_position_mm"
    rows = ["Templates of the petite form", f"{header};Bust (cm);Underbust (cm);Waist (cm);Hip (cm)"]
    for setting in settings:
        bust, ribs, waist, hips, shoulders = setting
        positions = to_positions(torso.mannequin, np.array(setting))
        positions[:3] = bust * 0.02
        torso.move(positions)
        cells = [20 * bust, 30 * ribs, 30 * waist, 3 * waist, 30 * hips, 25 * shoulders]
        cells += [100 * torso.measure()[name] for name in GIRTHS]
        rows.append(";".join(f"{cell:.2f}".replace(".", ",") for cell in cells))
    (folder / "templates.csv").write_text("\n".join(rows))
    return folder / "templates.csv"


@pytest.fixture
def petite(tmp_path):
    return fleet_in(tmp_path, ("stroke_mm: 30, group: bust", "stroke_mm: 20, group: bust"))


def test_hand_made_templates_make_a_dictionary_that_fits(petite, tmp_path):
    table = spreadsheet(petite, tmp_path, np.random.default_rng(0).random((16, 5)))
    assert main(["calibrate", "petite", "--fleet", str(tmp_path / "fleet.yaml"), "--templates", str(table)]) == 0
    found = shape_for(petite, Dictionaries(petite), typed(PETITE), "female", "extra_small")
    torso, rig = taped_rig(petite, "petite")
    rig.move(found.positions)
    assert worst_girth(torso.measure(), PETITE) < 0.005
    assert "say nothing of cross_shoulder or back_waist_length" in found.note


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("Belly (mm)", "Tummy (mm)", "no position for belly"),
        ("Belly (mm)", "Belly", "unit of 'Belly'"),
        ("Loins (cm)", "Loins (in)", r"templates.csv:\d+: 'Loins \(in\)'"),
        ("Waist (cm)", "Notes", "no column for waist_girth"),
        ("\n12,74", "\n", r"templates.csv:3: 'Bust position \(mm\)' is ''"),
    ],
)
def test_a_mistake_in_the_templates_is_named(petite, tmp_path, old, new, cause):
    table = spreadsheet(petite, tmp_path, np.random.default_rng(0).random((10, 5)))
    table.write_text(table.read_text().replace(old, new))
    with pytest.raises(Refusal, match=cause):
        read_templates(table, petite.mannequin("petite"))


def test_templates_in_which_two_groups_always_move_together_are_refused(petite, tmp_path):
    settings = np.random.default_rng(0).random((12, 5))[:, [0, 0, 2, 3, 4]]
    templates = read_templates(spreadsheet(petite, tmp_path, settings), petite.mannequin("petite"))
    with pytest.raises(Refusal, match=r"on their own: bust, ribs\."):
        build_dictionary(petite, "petite", templates)
