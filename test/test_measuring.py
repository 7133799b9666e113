import json

import numpy as np
import pytest
import trimesh
from bad_stances import STANCES, TRUNK, WORST
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from bodyform.body.model import load_model
from bodyform.classify.classifier import classify
from bodyform.cli.main import main
from bodyform.files.refusal import Refusal
from bodyform.measure.catalogue import CATALOGUE
from bodyform.measure.scan import measure_scan
from bodyform.measure.tape import length
from bodyform.scan.cloud import Scan, surface_points
from bodyform.sim.booth import Booth, scan_mesh
from bodyform.sim.people import random_figure, random_person, random_pose, standing

WITHIN = {"stature": 0.003, "bust_girth": 0.015, "waist_girth": 0.005, "max_hip_girth": 0.005, "thigh_girth": 0.01}


@pytest.fixture(scope="module")
def person():
    return random_person(np.random.default_rng(1), "female")


@pytest.fixture(scope="module")
def cloud(person):
    return scan_mesh(person.vertices, person.faces, np.random.default_rng(0), Booth(points=80_000))


def assert_true_to(person, measurements):
    for name, within in WITHIN.items():
        assert measurements.sound[name] == pytest.approx(person.truth[name], abs=within), name


def refusal_of(scan, **options):
    with pytest.raises(Refusal) as raised:
        measure_scan(scan, **options)
    return raised.value


def test_a_booth_scan_gives_every_measurement_within_its_uncertainty(person, cloud):
    values = measure_scan(Scan(cloud)).measurements.values
    assert list(values) == list(CATALOGUE)
    assert np.mean([abs(m.value - person.truth[name]) <= m.uncertainty for name, m in values.items()]) >= 0.85


def test_a_girth_is_the_length_of_the_tape_that_is_drawn_for_it(cloud):
    measured = measure_scan(Scan(cloud))
    values = measured.measurements.values
    for name in TRUNK:
        (tape,) = values[name].tapes
        assert length(tape) == pytest.approx(values[name].value)
        assert tape[:, 2] == pytest.approx(values[name].level)
        assert np.median(KDTree(cloud).query(measured.in_scan_frame(tape))[0]) < 0.005
    assert [name for name, m in values.items() if not m.tapes] == ["volume", "weight"]


@pytest.mark.parametrize(
    ("stature", "arms", "booth"),
    [
        (1.45, 10, Booth(points=5000)),
        (2.05, 90, Booth(points=60_000, walls=True, holes=3)),
        (1.6, 25, Booth(points=60_000, platform=0.05, handles=True)),
        (1.85, 50, Booth(points=60_000, platform=0.25, noise=0.003)),
    ],
)
def test_short_and_tall_people_are_measured_in_any_booth(stature, arms, booth):
    rng = np.random.default_rng(2)
    figure = random_figure(rng, stature=stature)
    person = standing(figure, random_pose(rng, figure, arms))
    assert_true_to(person, measure_scan(Scan(scan_mesh(person.vertices, person.faces, rng, booth))).measurements)


@pytest.mark.parametrize("floor", [True, False])
@pytest.mark.parametrize(
    "degrees", [(-90, 0, 0), (180, 0, 0), (90, 0, 90), (0, 0, 37), (37, 0, 0), (20, 130, -75)], ids=str
)
def test_the_frame_does_not_matter(person, cloud, degrees, floor):
    points = cloud if floor else surface_points(Scan(person.vertices, person.faces), 40_000)
    moved = Rotation.from_euler("xyz", degrees, degrees=True).apply(points) + np.array([4e5, -3, 12])
    assert_true_to(person, measure_scan(Scan(moved)).measurements)


@pytest.mark.parametrize("per_metre", [100, 1000, 1 / 0.0254])
def test_the_unit_does_not_matter(person, cloud, per_metre):
    assert_true_to(person, measure_scan(Scan(cloud * per_metre)).measurements)


def test_a_person_is_found_on_a_floor_forty_times_their_area(person):
    floor = 4.5 * np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
    faces = np.r_[person.faces, len(person.vertices) + np.array([(0, 1, 2), (0, 2, 3)])]
    assert_true_to(person, measure_scan(Scan(np.r_[person.vertices, floor], faces)).measurements)


def test_a_mesh_its_vertices_and_half_a_shuffled_cloud_measure_alike(person, cloud):
    half = np.random.default_rng(0).permutation(cloud)[: len(cloud) // 2]
    for scan in (Scan(person.vertices, person.faces), Scan(person.vertices), Scan(half)):
        assert_true_to(person, measure_scan(scan).measurements)


@pytest.mark.parametrize(("low", "high"), [(0, 1), (-1, 1), (0, 7)])
def test_a_normalised_mesh_asks_for_the_stature_and_is_then_measured(person, low, high):
    scan = Scan(person.vertices / person.truth["stature"] * (high - low) + (0, 0, low), person.faces)
    refusal = refusal_of(scan)
    assert refusal.code == "unknown_scale"
    assert "--stature" in refusal.message
    assert_true_to(person, measure_scan(scan, stature=person.truth["stature"]).measurements)


def test_a_stature_cannot_scale_a_scan_that_lacks_the_feet(person, cloud):
    assert refusal_of(Scan(cloud[cloud[:, 2] > 0.25]), stature=person.truth["stature"]).code == "unknown_scale"


def test_a_wrong_unit_or_stature_is_refused(cloud):
    assert refusal_of(Scan(cloud), unit="cm").code == "unknown_scale"
    assert refusal_of(Scan(cloud), stature=17.2).code == "bad_stature"


@pytest.mark.parametrize(
    "points",
    [
        np.zeros((0, 3)),
        np.ones((5000, 3)),
        np.outer(np.linspace(0, 1.7, 5000), (0, 0, 1)),
        np.random.default_rng(0).uniform(0, (2, 2, 0), (5000, 3)),
        np.random.default_rng(0).uniform(0, (0.3, 0.5, 1.7), (5000, 3)),
        np.random.default_rng(0).standard_cauchy((5000, 3)) * 1e30,
    ],
    ids=["empty", "one place", "line", "plane", "fog", "huge"],
)
def test_a_cloud_with_no_body_in_it_is_refused(points):
    assert refusal_of(Scan(points)).code in ("too_few_points", "no_person")


@pytest.mark.parametrize("stance", ["sitting", "arms_raised", "two_people", "two_touching", "barrel", "empty_booth"])
def test_what_is_not_one_standing_person_is_told_how_to_stand(stance):
    refusal = refusal_of(STANCES[stance](np.random.default_rng(0))[0])
    assert refusal.code == ("several_people" if stance == "two_people" else "no_person")
    assert "standing upright" in refusal.message


@pytest.mark.parametrize(
    ("stance", "trusted", "untrusted"),
    [
        ("arms_against_body", ["stature", "waist_girth"], []),
        ("legs_together", ["stature", "hip_girth"], []),
        ("hands_on_hips", ["stature", "bust_girth"], []),
        ("skirt", [], ["hip_girth", "thigh_girth", "inside_leg_height", "weight"]),
        ("short_skirt", [], ["hip_girth", "inside_leg_height"]),
        ("dress", [], ["bust_girth", "waist_girth", "hip_girth"]),
        ("front_half", ["stature"], ["bust_girth", "hip_girth", "weight"]),
        ("no_feet", ["waist_girth"], ["stature", "inside_leg_height"]),
        ("black_briefs", ["stature", "bust_girth"], ["hip_girth"]),
        ("no_head", ["waist_girth"], ["stature", "head_girth"]),
    ],
)
def test_a_bad_stance_or_partial_scan_gives_only_what_can_be_trusted(stance, trusted, untrusted):
    scan, truth = STANCES[stance](np.random.default_rng(0))
    found = measure_scan(scan).measurements
    assert set(trusted) <= set(found.sound)
    for name in untrusted:
        assert found.omitted.get(name) or found.values[name].reason, name
        assert name not in found.sound
    for name in found.sound.keys() & set(TRUNK):
        assert found.sound[name] == pytest.approx(truth[name], abs=WORST), name


@pytest.mark.parametrize(
    ("stance", "seed"),
    [
        ("skirt", (21, 2)),
        ("dress", (203, 7)),
        ("dress", (1008, 14)),
        ("straight_skirt", (205, 8)),
        ("arms_folded", (21, 17)),
        ("hands_on_hips", (0, 6)),
        ("black_briefs", (215, 13)),
        ("front_half", (302, 2)),
        ("no_feet", (21, 10)),
        ("no_shins", (7012, 125)),
        ("straight_skirt", (7005, 82)),
        ("no_head", (7014, 159)),
        ("black_briefs", (7013, 275)),
        ("black_briefs", (601, 4)),
        ("hands_on_hips", (806, 19)),
    ],
)
def test_scans_that_mislead_the_fit_give_no_wrong_girth(stance, seed):
    """Flat cloth passes for a wall and a hem for the crotch, hands move the waist, gaps hide the hips or the back,
    cut shins tip the vertical or hide which way is forward, a flat chest lets the bust slide, and a full one overhangs
    the under-bust tape.
    """
    scan, truth = STANCES[stance](np.random.default_rng(seed))
    sound = measure_scan(scan).measurements.sound
    assert [name for name in TRUNK if name in sound and abs(sound[name] - truth[name]) > WORST] == []


@pytest.mark.parametrize("stance", ["skirt", "straight_skirt"])
def test_the_bare_chest_above_a_skirt_is_measured(stance):
    scan, truth = STANCES[stance](np.random.default_rng(1))
    sound = measure_scan(scan).measurements.sound
    assert sound["bust_girth"] == pytest.approx(truth["bust_girth"], abs=WITHIN["bust_girth"])
    assert "hip_girth" not in sound


@pytest.mark.parametrize("rise", [-0.015, 0.018])
def test_the_navel_is_taped_at_its_dimple_and_not_where_the_model_has_it(person, rise):
    points = surface_points(Scan(person.vertices, person.faces), 150_000)
    navel = person.vertices[load_model().landmarks["navel"]] + (0, 0, rise)
    points[:, 0] -= 0.01 * np.exp(-(((points - navel) / (0.03, 0.007, 0.007)) ** 2).sum(axis=1) / 2)
    values = measure_scan(Scan(points + np.random.default_rng(0).normal(0, 0.0015, points.shape))).measurements.values
    assert values["navel_girth"].level == pytest.approx(navel[2], abs=0.004)
    assert values["navel_height"].value == pytest.approx(navel[2], abs=0.004)


def test_a_navel_that_does_not_show_puts_its_girth_in_doubt_where_the_body_tapers_fast():
    body = load_model().surface(load_model().gender_means[0])
    navel = body[load_model().landmarks["navel"]]
    points = surface_points(Scan(body, load_model().faces), 60_000)
    girth = measure_scan(Scan(points[np.linalg.norm(points - navel, axis=1) > 0.03])).measurements.values["navel_girth"]
    assert girth.standing == "doubtful"
    assert "bare the navel" in girth.reason


def test_a_womans_bust_that_does_not_show_is_in_doubt_where_the_chest_tapers_fast():
    values = measure_scan(STANCES["legs_together"](np.random.default_rng((7001, 192)))[0]).measurements.values
    assert "bust points hardly show" in values["underbust_girth"].reason
    assert values["waist_girth"].standing == "measured"


def test_the_neck_tape_does_not_spread_onto_the_shoulders_of_a_stooping_person():
    rng = np.random.default_rng((7, 13))
    figure = random_figure(rng, stature=rng.uniform(1.45, 2.05))
    necks = [standing(figure, random_pose(rng, figure, arms)).truth["neck_girth"] for arms in (20, 40, 65, 90)]
    assert np.ptp(necks) < 0.025


def test_scatter_like_that_of_creased_cloth_puts_the_girths_in_doubt(cloud):
    creased = cloud + np.random.default_rng(0).normal(0, 0.009, cloud.shape)
    measurements = measure_scan(Scan(creased)).measurements
    assert not measurements.sound.keys() & set(TRUNK)
    with pytest.raises(Refusal, match="close-fitting clothes"):
        classify(measurements)


def test_a_tighter_limit_of_doubt_makes_the_less_certain_values_doubtful(cloud):
    values = measure_scan(Scan(cloud), doubt=0.008).measurements.values
    assert values["stature"].standing == "measured"
    assert values["underbust_girth"].standing == "doubtful"


def test_the_command_writes_an_avatar_on_each_scan_and_goes_on_past_a_bad_one(cloud, tmp_path, capsys):
    in_mm = cloud[:, (1, 2, 0)] * 1000
    scans = [tmp_path / "monday" / "scan.ply", tmp_path / "missing.ply", tmp_path / "tuesday" / "scan.ply"]
    for path, points in ((scans[0], cloud), (scans[2], in_mm)):
        path.parent.mkdir()
        trimesh.PointCloud(points).export(path)
    assert main(["measure", "--json", "--avatar", str(tmp_path / "out"), *map(str, scans)]) == 1
    first, missing, second = map(json.loads, capsys.readouterr().out.splitlines())
    assert missing["status"] == "refused"
    for line, points, within in ((first, cloud, 0.005), (second, in_mm, 5)):
        avatar = trimesh.load(line["avatar"], process=False)
        assert avatar.is_volume
        assert np.median(KDTree(points).query(avatar.vertices)[0]) < within


def test_avatars_written_beside_their_scans_are_not_measured_as_further_people(cloud, tmp_path, capsys):
    trimesh.PointCloud(cloud).export(tmp_path / "scan.ply")
    for _ in range(2):
        assert main(["measure", "--json", "--avatar", str(tmp_path), str(tmp_path)]) == 0
        assert len(capsys.readouterr().out.splitlines()) == 1


def test_the_command_draws_the_tapes(cloud, tmp_path):
    trimesh.PointCloud(cloud).export(tmp_path / "scan.ply")
    assert main(["measure", str(tmp_path / "scan.ply"), "--report", str(tmp_path)]) == 0
    assert (tmp_path / "scan.tapes.png").read_bytes().startswith(b"\x89PNG")
