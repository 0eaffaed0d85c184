"""Strands, cloth and soft creatures that never pass through each other, and repeat bit for bit.

>>> import sinew
>>> sim = sinew.Simulation("rope-drop")
>>> report = sim.step(60)
>>> sim.time, sim.audit()
(1.0, True)

`sinew.envs` has environments for Gymnasium.
"""

from sinew._native import (
    BlowUp,
    Inputs,
    Recording,
    RecordingError,
    SceneError,
    Simulation,
    __version__,
    scenes,
)

__all__ = [
    "BlowUp",
    "Inputs",
    "Recording",
    "RecordingError",
    "SceneError",
    "Simulation",
    "__version__",
    "scenes",
]
