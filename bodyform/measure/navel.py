"""Finding the navel's dimple in the scan, as the fit alone can be 2 cm out and the belly tapers fast there."""

from dataclasses import dataclass

import numpy as np

from bodyform.body.match import thinned, typical

PATCH = (0.05, 0.03, 0.05)  # how far the belly is looked at, each way from the fit's navel
FEWEST_POINTS, MOST_POINTS = 30, 600
LEAST_EACH_SIDE = 0.15  # of the points, above the fit's navel and below it
WIDTH = 0.008  # of a dimple, as a Gaussian's
SIDEWAYS, HEIGHT = 0.004, 0.007  # standard deviations of the navel about the fit's
CLOSE_MISFIT = 0.0015  # beyond which the second grows
CANDIDATES = np.arange(-2, 3) * 0.003, np.arange(-18, 19) * 0.002
MOST_ODDS = 15  # log odds. No dimple is quite a Gaussian, so more points cannot place it ever more finely.
SMOOTHEST = 0.0005  # a mesh has no noise, but its facets count as some
VAGUEST_CENTRE = 0.003  # a dimple's deepest point against the navel's middle


@dataclass(frozen=True)
class Navel:
    """Its height above the floor, and how far that may be out 19 times in 20."""

    level: float
    doubt: float


def find_navel(points: np.ndarray, fitted: np.ndarray, misfit: float) -> Navel:
    """The expected level, given upright points (n, 3) and the fit's own navel. With no dimple, it is the fit's."""
    around = points - fitted
    x, y, z = thinned(around[(np.abs(around) < PATCH).all(axis=1)], MOST_POINTS).T.astype(float)
    aside, above = CANDIDATES
    odds = -np.add.outer((aside / SIDEWAYS) ** 2, (above / HEIGHT) ** 2 / max(misfit / CLOSE_MISFIT, 1)) / 2
    # The edge of a hole in the scan can pass for a dimple.
    if len(x) >= FEWEST_POINTS and min(np.mean(z < -WIDTH), np.mean(z > WIDTH)) > LEAST_EACH_SIDE:
        odds += _dimple_odds(x, y, z)
    chances = np.exp(odds).sum(axis=0)
    rise = np.average(above, weights=chances)
    variance = np.average((above - rise) ** 2, weights=chances)
    return Navel(float(fitted[2] + rise), 2 * float(np.sqrt(variance + VAGUEST_CENTRE**2)))


def _dimple_odds(x: np.ndarray, y: np.ndarray, z: np.ndarray) -> np.ndarray:
    """The log odds of a dimple at each candidate, against a smooth belly with a groove down its middle."""
    across, along = (np.exp(-(((at - c[:, None]) / WIDTH) ** 2) / 2) for at, c in zip((y, z), CANDIDATES, strict=True))
    smooth = np.linalg.qr(np.c_[np.vander(z, 4), y, y * y, y * z, y * y * z, across[len(across) // 2]])[0]
    depths = smooth @ (smooth.T @ x) - x
    noise = max(typical(depths), SMOOTHEST)
    dimples = (across[:, None] * along).reshape(-1, len(x))
    dimples -= dimples @ smooth @ smooth.T
    scores = dimples @ depths.clip(-3 * noise, 0.02) / (noise * np.linalg.norm(dimples, axis=1) + 1e-12)
    odds = scores.clip(0) ** 2 / 2
    return np.asarray(odds / (1 + odds.max() / MOST_ODDS)).reshape(len(across), -1)
