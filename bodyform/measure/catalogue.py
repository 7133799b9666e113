"""Every measurement, defined once. Names follow ISO 8559-1."""

from typing import NamedTuple


class Entry(NamedTuple):
    """What the manual says of a measurement, and how it is taken.

    `rule` names a function of `measure.rules`, and `at` the rings and points that it is given; with `*` for the side,
    the value is the mean of left and right. `error_mm` is how far the landmarks alone put the tape out on a real
    person, 19 times in 20; for another unit than metres, it is the like error of a tape half way round.
    """

    where: str
    rule: str
    at: str
    error_mm: float
    unit: str = "m"


CATALOGUE = {
    "stature": Entry("Floor to the top of the head, flat hair included", "height", "crown", 3),
    "bust_girth": Entry("At the bust points; a man's chest, at nipple level", "girth", "bust", 16),
    "underbust_girth": Entry("Directly below the breasts or chest muscles", "girth", "underbust", 22),
    "waist_girth": Entry("The natural waist: the narrowest tape between under-bust and hips", "girth", "waist", 8),
    "navel_girth": Entry("At the navel", "girth", "navel", 8),
    "high_hip_girth": Entry("At the top of the hip bones", "girth", "high_hip", 16),
    "hip_girth": Entry("Where the buttocks stand out most", "girth", "hip", 8),
    "max_hip_girth": Entry("The largest tape from 1 cm above the crotch up to the hip bones", "girth", "max_hip", 5),
    "neck_girth": Entry("Mid-neck", "girth", "neck", 11),
    "neck_base_girth": Entry(
        "Round the base of the neck, through the nape", "path", "nape left_side_neck notch right_side_neck nape", 18
    ),
    "head_girth": Entry("Above the brows, over the hair", "girth", "head", 18),
    "thigh_girth": Entry("2 cm below the crotch", "girth", "*_thigh", 10),
    "knee_girth": Entry("At the middle of the kneecap", "girth", "*_knee", 13),
    "calf_girth": Entry("The calf's largest", "girth", "*_calf", 4),
    "ankle_girth": Entry("The smallest above the ankle bones", "girth", "*_ankle", 3),
    "upper_arm_girth": Entry("Midway from shoulder to elbow", "girth", "*_upper_arm", 11),
    "elbow_girth": Entry("At the elbow", "girth", "*_elbow", 13),
    "forearm_girth": Entry("The forearm's largest", "girth", "*_forearm", 8),
    "wrist_girth": Entry("The wrist's smallest", "girth", "*_wrist", 7),
    "nape_height": Entry("Floor to the seventh neck vertebra", "height", "nape", 10),
    "shoulder_height": Entry("Floor to the shoulder point", "height", "*_shoulder_point", 8),
    "bust_height": Entry("Floor to the bust tape", "height", "bust", 16),
    "underbust_height": Entry("Floor to the under-bust tape", "height", "underbust", 14),
    "waist_height": Entry("Floor to the waist tape", "height", "waist", 20),
    "navel_height": Entry("Floor to the navel", "height", "navel", 20),
    "hip_height": Entry("Floor to the hip tape", "height", "hip", 12),
    "inside_leg_height": Entry("Floor to crotch", "height", "crotch", 16),
    "knee_height": Entry("Floor to the middle of the kneecap", "height", "*_knee", 21),
    "shoulder_breadth": Entry(
        "Shoulder point to shoulder point, in a straight line",
        "straight",
        "left_shoulder_point right_shoulder_point",
        27,
    ),
    "bust_breadth": Entry("Side to side at the bust tape", "breadth", "bust", 12),
    "waist_breadth": Entry("Side to side at the waist tape", "breadth", "waist", 6),
    "hip_breadth": Entry("Side to side at the hip tape", "breadth", "hip", 5),
    "bust_depth": Entry("Front to back at the bust tape", "depth", "bust", 13),
    "waist_depth": Entry("Front to back at the waist tape", "depth", "waist", 8),
    "hip_depth": Entry("Front to back at the hip tape", "depth", "hip", 8),
    "cross_shoulder": Entry(
        "Shoulder point to shoulder point, over the back", "path", "left_shoulder_point nape right_shoulder_point", 28
    ),
    "across_back": Entry(
        "From one arm's crease to the other's, over the shoulder blades", "path", "left_arm_crease right_arm_crease", 20
    ),
    "arm_length": Entry(
        "Shoulder point to wrist, over the elbow", "path", "*_shoulder_point *_elbow_tip *_wrist_bone", 26
    ),
    "sleeve_length": Entry(
        "Nape to wrist, over the shoulder point and the elbow",
        "path",
        "nape *_shoulder_point *_elbow_tip *_wrist_bone",
        27,
    ),
    "back_waist_length": Entry("Nape to the waist tape, down the spine", "path", "nape waist_back", 21),
    "front_waist_length": Entry("The notch between the collarbones to the waist tape", "path", "notch waist_front", 21),
    "armscye_depth": Entry("Nape to the level of the armpits, down the spine", "path", "nape armpit_back", 15),
    "outside_leg_length": Entry(
        "The waist tape to the floor, over the hip", "path", "*_waist_side *_hip_side floor", 20
    ),
    "crotch_length": Entry(
        "The waist tape in front to the waist tape behind, between the legs",
        "path",
        "waist_front crotch waist_back",
        27,
    ),
    "rise": Entry("Crotch up to the waist tape", "drop", "waist_back crotch", 21),
    "shoulder_slope": Entry(
        "The fall from the side of the neck to the shoulder point", "slope", "*_side_neck *_shoulder_point", 21, "rad"
    ),
    "volume": Entry("Of the whole body", "volume", "", 2, "m3"),
    "weight": Entry("Estimated from the volume", "weight", "", 5, "kg"),
}
