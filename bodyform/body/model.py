"""The statistical body: principal components of shape, bent by a skeleton."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from bodyform.body.mesh import vertex_areas, vertex_normals
from bodyform.body.skeleton import JOINT, SIDES, Bones, bend
from bodyform.files.versioned import read_npz

MODEL_FILE = Path(__file__).parent / "data" / "body.npz"
FORMAT = ("body_model", 1)
COLLAR_FOLLOWS = 0.15  # share of an arm's lift, in fits to real bodies with the arms at 45° and 90°
# Each part, and the joint where it starts.
PARTS = {
    "trunk": "pelvis",
    "head": "head",
    "left_arm": "left_shoulder",
    "right_arm": "right_shoulder",
    "left_leg": "left_hip",
    "right_leg": "right_hip",
}


@dataclass(frozen=True, eq=False)
class BodyModel:
    """One watertight topology for everyone, in metres: x forward, y left, z up.

    A shape is a vector of coefficients with zero mean and unit variance. A pose is a rotation vector for each joint.
    """

    mean: np.ndarray  # (vertices, 3)
    components: np.ndarray  # (coefficients, vertices, 3)
    faces: np.ndarray
    skinning: np.ndarray  # (vertices, joints)
    parts: np.ndarray  # a key of PARTS for each vertex
    joint_weights: np.ndarray  # (joints, vertices): gives the joints from the skin
    standard_pose: np.ndarray
    landmarks: dict[str, int]
    gender_means: np.ndarray  # of the shapes of women, then of men
    gender_covariances: np.ndarray

    @cached_property
    def edges(self) -> np.ndarray:
        """Every edge (m, 2), once."""
        both_ways = np.c_[self.faces.ravel(), np.roll(self.faces, -1, axis=1).ravel()]
        return np.asarray(both_ways[both_ways[:, 0] < both_ways[:, 1]])

    @cached_property
    def areas(self) -> np.ndarray:
        """The skin round each vertex of the mean body."""
        return vertex_areas(self.mean, self.faces)

    @cached_property
    def normals(self) -> np.ndarray:
        """Of the mean body."""
        return vertex_normals(self.mean, self.faces)

    @cached_property
    def head(self) -> np.ndarray:
        return np.asarray(self.parts == "head")

    @cached_property
    def arms(self) -> np.ndarray:
        return np.char.endswith(self.parts, "arm")

    @cached_property
    def joint_components(self) -> np.ndarray:
        """How each coefficient moves the unposed joints: (joints, 3, coefficients)."""
        return np.ascontiguousarray((self.joint_weights @ self.components).transpose(1, 2, 0))

    @cached_property
    def _mean_joints(self) -> np.ndarray:
        return np.asarray(self.joint_weights @ self.mean)

    def held_by(self, *joints: str) -> np.ndarray:
        """Which vertices follow these joints' bones more than any other."""
        return np.isin(self.skinning.argmax(axis=1), [JOINT[name] for name in joints])

    def relaxed(self, pose: np.ndarray) -> np.ndarray:
        """The pose with its arms put as in the standard one."""
        pose = pose.copy()
        for side in SIDES:
            collar, shoulder, elbow = (JOINT[f"{side}_{joint}"] for joint in ("collar", "shoulder", "elbow"))
            pose[collar, 0] -= COLLAR_FOLLOWS * (pose[shoulder, 0] - self.standard_pose[shoulder, 0])
            pose[[shoulder, elbow]] = self.standard_pose[[shoulder, elbow]]
        return pose

    def unposed(self, shape: np.ndarray) -> np.ndarray:
        return np.asarray(self.mean + np.tensordot(shape.astype(np.float32), self.components, 1))

    def bones(self, shape: np.ndarray, pose: np.ndarray, shift: np.ndarray) -> Bones:
        return bend(self._mean_joints + self.joint_components @ shape, pose, shift)

    def surface(self, shape: np.ndarray, pose: np.ndarray | None = None, detail: np.ndarray | float = 0) -> np.ndarray:
        """Vertices (n, 3) of a body that stands on z = 0. `detail` (n, 3) is added to the skin before it is posed."""
        bones = self.bones(shape, self.standard_pose if pose is None else pose, np.zeros(3))
        vertices = carried(blend(self.skinning, bones), self.unposed(shape) + detail).astype(float)
        vertices[:, 2] -= vertices[:, 2].min()
        return vertices


def blend(skinning: np.ndarray, bones: Bones) -> np.ndarray:
    """The affine map of each vertex, indexed by row, column and vertex: (3, 4, n)."""
    maps = np.concatenate([bones.rotations, bones.shifts[:, :, None]], axis=2).astype(np.float32)
    return np.asarray(maps.reshape(-1, 12).T @ skinning.T).reshape(3, 4, -1)


def carried(maps: np.ndarray, unposed: np.ndarray) -> np.ndarray:
    """The vertices (n, 3) under their maps from `blend`."""
    x, y, z = np.ascontiguousarray(unposed.T)
    return np.asarray(maps[:, 0] * x + maps[:, 1] * y + maps[:, 2] * z + maps[:, 3]).T


@cache
def gender_shapes() -> tuple[np.ndarray, np.ndarray]:
    """The model's `gender_means` and `gender_covariances`, for a process that needs no more of it."""
    arrays = read_npz(MODEL_FILE, *FORMAT, "gender_means", "gender_covariances")
    return arrays["gender_means"], arrays["gender_covariances"]


@cache
def load_model() -> BodyModel:
    arrays = read_npz(MODEL_FILE, *FORMAT)
    landmarks = dict(zip(arrays.pop("landmark_names").tolist(), arrays.pop("landmark_vertices").tolist(), strict=True))
    arrays["components"] = arrays["components"].astype(np.float32)
    arrays["faces"] = arrays["faces"].astype(np.intp)
    return BodyModel(landmarks=landmarks, **arrays)
