"""The columns of three public surveys, converted to the catalogue's definitions.

Columns that a scan would measure otherwise, and that no factor converts, are left out: ANSUR II's chest breadth
(compressed), chest height and back length (to the navel), and both surveys' sleeve (arms bent) and waist breadth
(at the navel).
"""

from bodyform.files.cells import key

MM, CM = 0.001, 0.01
UNPRESSED = 0.455 / 0.475  # the crotch's share of stature on scans, and under ANSUR's blade
RELAXED = 0.96  # a limb at rest against a flexed one: NHANES against ANSUR, at equal stature and weight
OVER_THE_BACK = 1.09  # an arc whose height is 0.19 of its chord

# Our name, the factor to our unit and definition, and the column in ANSUR I and in ANSUR II.
_ANSUR = [
    ("stature", MM, "STATURE", "stature"),
    ("weight", 0.1, "WEIGHT", "weightkg"),
    ("bust_girth", MM, "CHEST_CIRC", "chestcircumference"),
    ("underbust_girth", MM, "CHEST_CIRC-BELOW_BUST_", ""),
    ("waist_girth", MM, "WAIST_CIRC_NATURAL", ""),
    ("navel_girth", MM, "WAIST_CIRC-OMPHALION", "waistcircumference"),
    ("hip_girth", MM, "BUTTOCK_CIRC", "buttockcircumference"),
    ("neck_girth", MM, "NECK_CIRC-OVER_LARYNX", "neckcircumference"),
    ("neck_base_girth", MM, "NECK_CIRC-BASE", "neckcircumferencebase"),
    ("head_girth", MM, "HEAD_CIRC", "headcircumference"),
    ("thigh_girth", MM, "THIGH_CIRC-PROXIMAL", "thighcircumference"),
    ("knee_girth", MM, "KNEE_CIRC", ""),
    ("calf_girth", MM, "CALF_CIRC", "calfcircumference"),
    ("ankle_girth", MM, "ANKLE_CIRC", "anklecircumference"),
    ("upper_arm_girth", MM * RELAXED, "ARMCIRCBCPS_FLEX", "bicepscircumferenceflexed"),
    ("elbow_girth", MM, "ELBOW_CIRC-EXTENDED", ""),
    ("forearm_girth", MM * RELAXED, "FOREARM_CIRC-FLEXED", "forearmcircumferenceflexed"),
    ("wrist_girth", MM, "WRIST_CIRC-STYLION", "wristcircumference"),
    ("nape_height", MM, "CERVIC_HT", "cervicaleheight"),
    ("shoulder_height", MM, "ACROMION_HT", "acromialheight"),
    ("bust_height", MM, "CHEST_HT", ""),
    ("waist_height", MM, "WAIST_HT_NATURAL", ""),
    ("navel_height", MM, "WAIST_HT-OMPHALION", "waistheightomphalion"),
    ("hip_height", MM, "BUTT_HT", "buttockheight"),
    ("inside_leg_height", MM * UNPRESSED, "CROTCH_HT", "crotchheight"),
    ("knee_height", MM, "PATELLA-MID_HT", "kneeheightmidpatella"),
    ("shoulder_breadth", MM, "BIACROMIAL_BRTH", "biacromialbreadth"),
    ("bust_breadth", MM, "CHEST_BRTH", ""),
    ("hip_breadth", MM, "HIP_BRTH", "hipbreadth"),
    ("bust_depth", MM, "CHEST_DEPTH", "chestdepth"),
    ("hip_depth", MM, "BUTT_DEPTH", "buttockdepth"),
    ("cross_shoulder", MM * OVER_THE_BACK, "BIACROMIAL_BRTH", "biacromialbreadth"),
    ("across_back", MM, "INTRSCY_DIST", "interscyei"),
    ("arm_length", MM, "SLEEVE-OUTSEAM_LNTH", "sleeveoutseam"),
    ("back_waist_length", MM, "WAIST_NAT_LNTH", ""),
    ("front_waist_length", MM, "WST_NAT_FRONT", ""),
    ("armscye_depth", MM, "SCYE_DEPTH", ""),
    ("crotch_length", MM, "CROTCH_NAT_WAIST", ""),
]
SURVEYS = {
    "ansur1": [(name, factor, key(column)) for name, factor, column, _ in _ANSUR],
    "ansur2": [(name, factor, column) for name, factor, _, column in _ANSUR if column],
    "nhanes": [
        ("stature", CM, "bmxht"),
        ("weight", 1.0, "bmxwt"),
        ("navel_girth", CM, "bmxwaist"),  # at the top of the hip bones, about 1 cm above the navel
        ("hip_girth", CM, "bmxhip"),
        ("upper_arm_girth", CM, "bmxarmc"),
    ],
}
SURVEY_OF = {column: survey for survey, columns in SURVEYS.items() for _, _, column in columns}
FILES = {
    "ansur1": {"female": "ansur1/ansurWomen.csv", "male": "ansur1/ansurMen.csv"},
    "ansur2": {"female": "ansur2/ANSUR_II_FEMALE_Public.csv", "male": "ansur2/ANSUR_II_MALE_Public.csv"},
    "nhanes": {gender: f"nhanes/nhanes_adult_{gender}_bmx_2020.csv" for gender in ("female", "male")},
}
CREDIT = "Fitted to ANSUR I (US Army, 1988), ANSUR II (US Army, 2012) and NHANES 2017-2020 (CDC), all public domain."
