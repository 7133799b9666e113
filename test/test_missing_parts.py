"""The model has every limb, and must lend none to a mannequin, or to a person who lacks one."""

import numpy as np
import pytest
from bad_stances import TRUNK, WORST, bent, draped, scanned
from missing_parts import FLEET, LACKING, THINGS, dress_form, mannequin, stump

from bodyform.files.refusal import Refusal
from bodyform.measure.scan import measure_scan
from bodyform.scan.cloud import Scan
from bodyform.sim.booth import Booth, scan_mesh

BELOW_THE_ELBOW = {"wrist_girth", "arm_length", "sleeve_length", "volume", "weight"}
BELOW_THE_KNEE = {"calf_girth", "ankle_girth", "volume", "weight"}


def assert_no_person(scan, match="mannequin.*Scan one person", **options):
    with pytest.raises(Refusal, match=match) as raised:
        measure_scan(scan, **options)
    assert raised.value.code == "no_person"


@pytest.mark.parametrize("seed", [1, 3])
@pytest.mark.parametrize("name", FLEET.mannequins)
def test_a_mannequin_on_its_stand_is_no_person(name, seed):
    assert_no_person(dress_form(lambda rng: mannequin(rng, name))(np.random.default_rng(seed))[0], "Scan one person")


@pytest.mark.parametrize(
    ("thing", "seed"),
    [
        ("mannequin", 3),
        ("form_with_head", 0),
        ("form_on_pillar", 1),
        ("form_on_tripod", 4),
        ("form_with_arms", 0),
        ("column", 2),
    ],
)
def test_a_thing_that_the_model_fits_closely_is_refused_as_a_mannequin(thing, seed):
    assert_no_person(THINGS[thing](np.random.default_rng(seed))[0])


@pytest.mark.parametrize(("per_metre", "options"), [(1000, {}), (7, {}), (100, {"unit": "cm"}), (1, {"stature": 1.7})])
def test_no_unit_or_stature_makes_a_person_of_a_dress_form(per_metre, options):
    scan = THINGS["form_with_head"](np.random.default_rng(0))[0]
    assert_no_person(Scan(scan.points * per_metre), **options)


@pytest.mark.parametrize(
    ("loss", "kept", "lost"),
    [
        ("no_hand", {"bust_girth", "waist_girth", "hip_girth", "forearm_girth"}, BELOW_THE_ELBOW),
        ("no_forearm", {"stature", "calf_girth"}, BELOW_THE_ELBOW | {"forearm_girth"}),
        ("no_arm", {"stature", "shoulder_height"}, BELOW_THE_ELBOW | {"upper_arm_girth", "elbow_girth"}),
        ("no_arms", {"stature", "calf_girth"}, BELOW_THE_ELBOW | {"upper_arm_girth", "elbow_girth"}),
        ("no_lower_leg", {"bust_girth", "waist_girth", "hip_girth", "knee_girth", "stature"}, BELOW_THE_KNEE),
        ("no_leg", {"bust_girth", "waist_girth", "hip_girth"}, BELOW_THE_KNEE | {"knee_girth", "knee_height"}),
    ],
)
def test_a_person_who_lacks_a_part_has_no_value_for_it_and_keeps_the_rest(loss, kept, lost):
    scan, truth = LACKING[loss](np.random.default_rng(0))
    found = measure_scan(scan).measurements
    assert kept <= found.sound.keys()
    assert lost <= found.omitted.keys()
    assert [name for name in TRUNK if abs(found.sound.get(name, truth[name]) - truth[name]) > WORST] == []


def test_a_booth_that_cuts_off_the_head_and_hands_leaves_the_trunk():
    rng = np.random.default_rng(0)
    person = bent(rng, arms=45)
    points = scanned(rng, person)
    reach, top = np.abs(person.vertices[:, 1]).max(), person.truth["stature"]
    sound = measure_scan(
        Scan(points[(np.abs(points[:, 1]) < reach - 0.15) & (points[:, 2] < 0.88 * top)])
    ).measurements.sound
    assert not sound.keys() & (BELOW_THE_ELBOW | {"stature", "head_girth"})
    for name in ("bust_girth", "waist_girth", "hip_girth"):
        assert sound[name] == pytest.approx(person.truth[name], abs=0.015)


def test_a_missing_hand_is_not_made_from_the_hip_that_the_stump_hangs_beside():
    rng = np.random.default_rng(0)
    found = measure_scan(Scan(scanned(rng, stump(bent(rng, arms=0), "left_elbow", 0.5)))).measurements
    assert "lacks part of an arm" in found.omitted["wrist_girth"]


@pytest.mark.parametrize("points", [5000, 50_000])
def test_arms_against_the_body_and_legs_together_are_all_there(points):
    rng = np.random.default_rng(0)
    person = bent(rng, arms=0, shoulder=(-5, 0, 0), hip=(-3, 0, 0))
    scan = Scan(scan_mesh(person.vertices, person.faces, rng, Booth(points=points)))
    assert measure_scan(scan).measurements.omitted == {}


def test_a_skirt_to_the_floor_that_lifts_the_fit_off_it_puts_the_heights_in_doubt():
    """No vertex lay near the floor, and measuring ended in a ValueError."""
    assert "stature" not in measure_scan(draped(0.62, 0.05, 0.1)(np.random.default_rng(8))[0]).measurements.sound
