"""What people are compared on: their avatars' skin in one pose, or the logarithms of their measurements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bodyform.body.model import load_model
from bodyform.measure.statistics import likely_values

SIZE_NAMES = ("stature", "weight")
SKIN_POINTS = 300  # some 7 cm apart


@dataclass(frozen=True)
class Features:
    """Form is the skin at the model's `vertices`, or else the measurements `names`; `size` adds height and weight."""

    vertices: tuple[int, ...]
    names: tuple[str, ...]
    size: bool
    normalise_height: bool

    @property
    def needed(self) -> list[str]:
        return [*self.names, *SIZE_NAMES * self.size, *["stature"] * self.normalise_height]

    def blocks(
        self, values: Mapping[str, np.ndarray], shapes: Sequence[Sequence[float]], gender: str
    ) -> list[np.ndarray]:
        """Form (n, f) and size (n, 2), as far as they are used, from values (n,) by name and a shape a person.

        Missing values are inferred; those that cannot be are NaN.
        """
        values = _completed(values, self.needed, len(shapes), gender)
        height = values["stature"][:, None] if self.normalise_height else 1
        blocks = []
        if self.vertices:
            model, chosen = load_model(), list(self.vertices)
            skin = model.mean[chosen] + np.tensordot(shapes, model.components[:, chosen], 1)
            blocks.append((skin - skin.mean(axis=1, keepdims=True)).reshape(len(skin), -1) / height)
        if self.names:
            blocks.append(np.log(np.column_stack([values[name] for name in self.names]) / height))
        if self.size:
            blocks.append(np.log(np.column_stack([values[name] for name in SIZE_NAMES])))
        return blocks

    def weights(self, blocks: list[np.ndarray]) -> np.ndarray:
        """Factors under which every measurement counts alike, and form as much as size. Skin stays to scale."""
        weights = []
        for index, block in enumerate(blocks):
            variances = np.nanvar(block, axis=0)
            if self.vertices and not index:
                variances[:] = variances.mean()
            weights.append(np.where(variances > 1e-14, variances * len(variances), np.inf) ** -0.5)
        return np.concatenate(weights)


def skin_vertices() -> tuple[int, ...]:
    """Vertices spread by area below the head, where the mesh is densest and hair misleads."""
    areas = load_model().areas * (load_model().parts != "head")
    chosen = np.random.default_rng(0).choice(len(areas), SKIN_POINTS, replace=False, p=areas / areas.sum())
    return tuple(chosen.tolist())


def _completed(values: Mapping[str, np.ndarray], names: list[str], count: int, gender: str) -> dict[str, np.ndarray]:
    whole = {name: np.array(values.get(name, np.full(count, np.nan)), float) for name in names}
    for row in np.flatnonzero(np.isnan(sum(whole.values(), np.zeros(count)))):
        likely = likely_values({name: own[row] for name, own in values.items() if own[row] > 0}, gender or None)
        for name, column in whole.items():
            column[row] = likely.get(name, np.nan)
    return whole
