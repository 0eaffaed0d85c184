"""Finds a rope's stiffness in bending from the curve in which it droops from a level clamp.

    python fit_rope.py curve.csv --length 0.3 --density 0.05

Each row of the file is the x and y of a point on the rope, in metres from the mouth of the clamp.
"""

import argparse

import numpy as np
import sinew
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar

Points = NDArray[np.float64]


def droop(bend: float, length: float, density: float, segments: int = 30) -> Points:
    """The rope at rest. A clamp holds it from the middle of its first segment."""
    x = (np.arange(segments + 2) - 0.5) * length / (segments + 0.5)
    rope = {"kind": "strand", "points": np.c_[x, 0 * x], "pins": [0, 1], "radius": 0.001 * length}
    # This drag is about the one that settles its slowest swing soonest.
    rate = max(3.5 * np.sqrt(bend / (density * length**4)), 1.2 * np.sqrt(9.81 / length))
    sim = sinew.Simulation(
        {
            "dimension": 2,
            "object": [rope | {"bend": bend, "density": density}],
            "force": [{"kind": "drag", "rate": 2 * rate}],
        }
    )
    sim.step(int(np.ceil(12 / rate * sim.rate)))
    return sim.positions


def distances(points: Points, line: Points) -> Points:
    """From each point to the nearest place on a line."""
    arms, edges = points[:, None] - line[:-1], np.diff(line, axis=0)
    shares = np.clip((arms * edges).sum(axis=2) / np.square(edges).sum(axis=1), 0, 1)
    return np.asarray(np.linalg.norm(arms - shares[..., None] * edges, axis=2).min(axis=1))


def fit(measured: Points, length: float, density: float) -> tuple[float, float]:
    """The EI in N·m² that fits best, and the root mean square of the distances that it leaves."""
    scale = density * 9.81 * length**3

    def misfit(exponent: float) -> float:
        line = droop(scale * 10**exponent, length, density)
        return float(np.square(distances(measured, line)).mean())

    best = minimize_scalar(misfit, bounds=(-2.5, 1), method="bounded", options={"xatol": 1e-4})
    return float(scale * 10**best.x), float(np.sqrt(best.fun))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("curve")
    parser.add_argument("--length", type=float, required=True, help="metres out of the clamp")
    parser.add_argument("--density", type=float, required=True, help="kg/m")
    given = parser.parse_args()
    bend, left = fit(np.loadtxt(given.curve, delimiter=",", ndmin=2), given.length, given.density)
    print(f"bend = {bend:.4g} N m^2, which leaves {1e3 * left:.2f} mm")
