"""The heights of the trunk's tapes. The fit bounds each search, and the skin's own profile decides it."""

from dataclasses import dataclass

import numpy as np

from bodyform.measure.tape import outlines

STEP = 0.005
SLIP = 0.015
RELIEF_SPAN = 0.04
ABOVE_CROTCH = 0.01
# These rules and figures are the ones that agreed best with a commercial scanner's landmarks on real people.
BUST_SEARCH = 0.03
CREASE_TO_TAPE, FIT_TO_TAPE = 0.007, 0.003
LOWEST_WAIST, HIGHEST_HIP = 0.585, 0.54  # shares of stature
WAIST_BELOW_UNDERBUST = 0.02
# A girth that grows faster than this with height is on the breasts, so the tape drops, as if against a spring.
OVERHANG, SPRING, CLEARANCE = 3, 100, 0.002
SHORTEST_PELVIS = 0.055  # share of stature from crotch to hip bones, for legs too long for HIGHEST_HIP


@dataclass(frozen=True)
class Profile:
    """At each level `z` of the trunk or head: how far it reaches forward and backward, and its girth."""

    z: np.ndarray
    front: np.ndarray
    back: np.ndarray
    girth: np.ndarray

    def steepness(self, level: float) -> float:
        """The most that the girth changes for each metre that a tape near this level slips."""
        below, at, above = np.interp([level - SLIP, level, level + SLIP], self.z, self.girth)
        return float(max(abs(below - at), abs(above - at)) / SLIP)

    def relief(self, level: float) -> float:
        """How far the front stands out at this level, from the line between the skin above and below."""
        below, at, above = np.interp([level - RELIEF_SPAN, level, level + RELIEF_SPAN], self.z, self.front)
        return float(at - (below + above) / 2)


def trunk_profile(vertices: np.ndarray, edges: np.ndarray, crotch: float, bust: float) -> Profile:
    return profile_at(vertices, edges, np.arange(crotch + ABOVE_CROTCH, bust + 2 * BUST_SEARCH + STEP, STEP))


def profile_at(vertices: np.ndarray, edges: np.ndarray, z: np.ndarray) -> Profile:
    reach = outlines(vertices, edges, z)
    return Profile(z, reach[0], reach[len(reach) // 2], 2 * np.pi * reach.mean(axis=0))


def trunk_levels(profile: Profile, stature: float, underbust: float, bust: float) -> dict[str, float]:
    """Levels by ring name, given the heights of the fit's own under-bust and bust points."""
    z, front, back, girth = profile.z, profile.front, profile.back, profile.girth

    def shifted(curve: np.ndarray, by: float) -> np.ndarray:
        return np.asarray(np.interp(z + by, z, curve))

    def centre(weights: np.ndarray, fit: float, search: float, least: float) -> float:
        """The weights' centre near the fit's level, which stands where they are all below `least`."""
        weights = np.maximum(weights / least, 0) ** 3 * np.maximum(1 - ((z - fit) / search) ** 2, 0)
        return float((weights @ z + fit) / (weights.sum() + 1))

    def hollow(curve: np.ndarray) -> np.ndarray:
        return shifted(curve, 0.015) + shifted(curve, -0.015) - 2 * curve

    def extreme(curve: np.ndarray, low: float, high: float) -> float:
        levels = np.r_[low, z[(z > low) & (z < high)], high]
        return float(levels[np.interp(levels, z, curve).argmax()])

    # Only a true peak moves the bust: a belly or a lean makes a slope, which would drag it to the search's end.
    peak = front - np.maximum(shifted(front, 0.025), shifted(front, -0.025))
    bust_level = centre(peak, bust, BUST_SEARCH, 0.003)
    underbust += (bust_level - bust) / 2
    below = np.clip((bust_level - z) / STEP - 0.5, 0, 1)  # the armpits make a hollow too
    crease = centre(below * hollow(front), underbust, 0.04, 0.001)
    knee = centre(below * hollow(girth), underbust, 0.04, 0.002)
    underbust = (crease - CREASE_TO_TAPE + knee + underbust - FIT_TO_TAPE) / 3
    clear = OVERHANG * z - SPRING * (z - underbust) ** 2 - shifted(girth, CLEARANCE)
    underbust = extreme(clear, underbust - BUST_SEARCH, underbust)

    hip_bones = max(HIGHEST_HIP * stature, z[0] - ABOVE_CROTCH + SHORTEST_PELVIS * stature)
    seat = np.where(z < hip_bones + 0.04, back, -np.inf)
    rearward = np.exp((seat - seat.max()) / 0.0015)
    highest_waist = underbust - WAIST_BELOW_UNDERBUST
    return {
        "bust": bust_level,
        "underbust": underbust,
        "waist": extreme(-girth, min(LOWEST_WAIST * stature, highest_waist), highest_waist),
        "hip": float(rearward @ z / rearward.sum()),
        "max_hip": extreme(girth, z[0], hip_bones),
    }
