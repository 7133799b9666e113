"""What surrounds a person or is worn by them, and what a scan has lost, must not pass for their body."""

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from bodyform.body.decimate import decimate
from bodyform.body.model import load_model
from bodyform.cli.main import main
from bodyform.files.refusal import Refusal
from bodyform.measure.scan import measure_scan
from bodyform.measure.surface import measure_surface
from bodyform.scan.cloud import Scan, surface_points
from bodyform.sim.booth import Booth, scan_mesh

MODEL = load_model()
WOMAN = MODEL.surface(MODEL.gender_means[0])
TRUTH = measure_surface(WOMAN).sound
SKIN = surface_points(Scan(WOMAN, MODEL.faces), 60_000)


def with_things(*things):
    mesh = trimesh.util.concatenate([trimesh.Trimesh(WOMAN, MODEL.faces, process=False), *things])
    return Scan(np.array(mesh.vertices), np.array(mesh.faces))


def box(low, high):
    return trimesh.creation.box(bounds=(low, high))


def shod(height):
    feet = [WOMAN[(WOMAN[:, 2] < 0.03) & (WOMAN[:, 1] * side > 0)] for side in (1, -1)]
    return with_things(*(box((*foot.min(axis=0)[:2], -height), (*foot.max(axis=0)[:2], 0)) for foot in feet))


ODD_FEET = {
    "cut at 4 cm": Scan(SKIN[SKIN[:, 2] > 0.04]),
    "cut at 8 cm": Scan(SKIN[SKIN[:, 2] > 0.08]),
    "flattened at 4 cm": Scan(np.maximum(WOMAN, (-1, -1, 0.04)), MODEL.faces),
    "soles of 3 cm": shod(0.03),
    "soles of 6 cm": shod(0.06),
}


@pytest.mark.parametrize("feet", ODD_FEET)
def test_feet_that_are_cut_or_shod_put_the_heights_in_doubt_and_leave_the_girths(feet):
    sound = measure_scan(ODD_FEET[feet]).measurements.sound
    assert not sound.keys() & {"stature", "inside_leg_height", "outside_leg_length"}
    assert sound["hip_girth"] == pytest.approx(TRUTH["hip_girth"], abs=0.005)


@pytest.mark.parametrize("feet", ODD_FEET)
def test_a_stature_does_not_scale_a_scan_whose_own_is_in_doubt(feet):
    with pytest.raises(Refusal, match=r"cannot scale.*feet"):
        measure_scan(ODD_FEET[feet], stature=TRUTH["stature"])


def test_a_stature_does_not_scale_a_scan_that_lacks_the_crown():
    with pytest.raises(Refusal, match=r"cannot scale.*crown"):
        measure_scan(Scan(SKIN[SKIN[:, 2] < TRUTH["stature"] - 0.08]), stature=TRUTH["stature"])


@pytest.mark.parametrize("thickness", [0.02, 0.04, 0.1])
def test_a_mesh_on_a_base_plate_is_measured_from_its_top(thickness):
    scan = with_things(box((-0.2, -0.3, -thickness), (0.3, 0.3, 0)))
    assert measure_scan(scan).measurements.sound["stature"] == pytest.approx(TRUTH["stature"], abs=0.003)


def test_a_reflection_in_the_floor_is_no_part_of_the_body():
    points = scan_mesh(WOMAN, MODEL.faces, np.random.default_rng(0), Booth(points=80_000))
    reflection = SKIN[SKIN[:, 2] < 0.6][::4] * (1, 1, -1)
    sound = measure_scan(Scan(np.r_[points, reflection])).measurements.sound
    assert sound["stature"] == pytest.approx(TRUTH["stature"], abs=0.003)


@pytest.mark.parametrize("degrees", [(0, 0), (0, 7), (0, -7), (6, 0), (0, 15)], ids=str)
def test_with_no_floor_a_file_that_is_a_little_tilted_is_stood_upright(degrees):
    tilt = Rotation.from_euler("xy", degrees, degrees=True)
    up = measure_scan(Scan(tilt.apply(SKIN))).placement[:3, 2]
    assert up @ tilt.apply((0, 0, 1)) > np.cos(np.radians(2.5 if any(degrees) else 0.01))


def test_with_no_floor_a_foot_that_the_scan_lacks_does_not_tip_the_body():
    points = SKIN[(SKIN[:, 2] > 0.1) | (SKIN[:, 1] > 0)]
    assert measure_scan(Scan(points)).placement[:3, 2] == pytest.approx((0, 0, 1))


@pytest.mark.parametrize(
    ("low", "high", "lost", "kept"), [(0.3, 0.5, "thigh_girth", "bust_girth"), (0.64, 0.79, "bust_girth", "hip_girth")]
)
def test_black_shorts_or_a_top_that_return_no_points_leave_the_rest_of_the_body(low, high, lost, kept):
    share = SKIN[:, 2] / TRUTH["stature"]
    sound = measure_scan(Scan(SKIN[(share < low) | (share > high)])).measurements.sound
    assert lost not in sound
    assert sound[kept] == pytest.approx(TRUTH[kept], abs=0.01)


def test_a_mesh_so_coarse_that_its_facets_would_shorten_the_tapes_is_refused():
    kept, faces = decimate(WOMAN, MODEL.faces, np.ones(len(WOMAN)), 250)
    with pytest.raises(Refusal, match="496 triangles"):
        measure_scan(Scan(WOMAN[kept], faces))


def test_loose_hair_down_the_back_puts_what_starts_at_the_neck_in_doubt():
    hair = trimesh.creation.icosphere(3).apply_scale((0.055, 0.13, 0.27))
    back = WOMAN[np.abs(WOMAN[:, 2] - 0.78 * TRUTH["stature"]) < 0.03, 0].min()
    scan = with_things(hair.apply_translation((back + 0.02, 0, TRUTH["stature"] - 0.28)))
    points = scan_mesh(scan.points, scan.faces, np.random.default_rng(0), Booth(points=80_000))
    found = measure_scan(Scan(points)).measurements
    for name in ("neck_base_girth", "back_waist_length", "front_waist_length", "sleeve_length", "shoulder_slope"):
        assert "tie hair up" in (found.omitted.get(name) or found.values[name].reason), name
    assert found.sound["hip_girth"] == pytest.approx(TRUTH["hip_girth"], abs=0.005)


def sheet_of_hair(end, thickness):
    """From the back of the head down to that share of stature, as wide as the shoulder blades."""
    _, y, z = WOMAN.T
    behind = WOMAN[~MODEL.arms & (MODEL.normals[:, 0] < -0.5) & (np.abs(y) < 0.11) & (z > end * TRUTH["stature"])]
    behind = behind[behind[:, 2] < 0.95 * TRUTH["stature"]]
    outside = behind - np.outer(thickness * np.sqrt(1 - (behind[:, 1] / 0.11) ** 2), (1, 0, 0))
    scan = with_things(trimesh.convex.convex_hull(np.r_[behind, outside]))
    points = scan_mesh(scan.points, scan.faces, np.random.default_rng(0), Booth(points=50_000))
    return measure_scan(Scan(points)).measurements


@pytest.mark.parametrize(("end", "thickness"), [(0.64, 0.015), (0.64, 0.03), (0.69, 0.03)])
def test_hair_that_hangs_under_the_bust_tape_puts_it_in_doubt(end, thickness):
    found = sheet_of_hair(end, thickness)
    for name in ("bust_girth", "underbust_girth", "neck_girth"):
        assert "tie hair up" in (found.omitted.get(name) or found.values[name].reason), name
    assert found.sound["hip_girth"] == pytest.approx(TRUTH["hip_girth"], abs=0.005)


def test_hair_that_ends_on_the_shoulders_leaves_the_bust():
    found = sheet_of_hair(0.82, 0.02)
    assert "neck_girth" not in found.sound
    assert found.sound["bust_girth"] == pytest.approx(TRUTH["bust_girth"], abs=0.01)


def test_a_scan_that_is_taken_for_the_output_folder_is_named(tmp_path, capsys):
    for name in ("a.ply", "b.ply"):
        trimesh.PointCloud(SKIN).export(tmp_path / name)
    assert main(["measure", "--json", "--avatar", str(tmp_path / "a.ply"), str(tmp_path / "b.ply")]) == 1
    assert "a.ply is a file, where a folder is needed" in capsys.readouterr().out
