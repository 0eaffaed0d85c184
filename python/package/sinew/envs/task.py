"""What an agent is asked to do, and the episodes in which it tries."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray

from sinew._native import Worlds

Floats = NDArray[np.float64]
Numbers = NDArray[np.float32]
Flags = NDArray[np.bool_]
Scene = str | PathLike[str] | Mapping[str, Any]

# Each control starts at random within this of 0.
JITTER = 0.1


@dataclass(frozen=True)
class Task:
    """The keys of an environment."""

    scene: Scene
    """A name, a path or a dict, as for `sinew.Simulation`."""
    set: dict[str, Any] | None = None
    """Its overrides."""
    objects: Sequence[str] | None = None
    """The objects that make the creature. Left out, all that have an actuator."""
    ticks: int = 3
    """Ticks in a step, over which the controls go evenly to the action."""
    reach: float | None = None
    """The share of its length that a muscle gains at 1. Left out, its amplitude."""
    speed: float = 1.0
    """The m/s of steering at 1, and the speed of a motor whose own is 0."""
    axes: Sequence[int] | None = None
    """Those of steering and of a goal. Left out, all."""
    direction: Sequence[float] = (1.0, 0.0, 0.0)
    """The way that is rewarded, if there is no goal."""
    goal: float | None = None
    """The metres to a goal, which each episode puts in a random direction."""
    effort: float = 0.01
    """What the mean square of an action costs."""


class Episodes:
    """One episode in each of some worlds. A single environment is the case of one."""

    def __init__(self, task: Task, count: int, threads: int | None) -> None:
        self.task, self.worlds = task, Worlds(task, count, threads)
        start, (centre, particles) = self.worlds.simulation(0), self.worlds.creature(0)
        self.dimension, self.seconds = start.dimension, task.ticks / start.rate
        self.span = 4 * float(
            np.abs(start.positions[particles] - centre).max() + start.radii[particles].max()
        )
        most, (seen, _, _) = float(np.finfo(np.float32).max), self.worlds.advance(None, {})
        self.action_space = Box(-1.0, 1.0, (len(self.worlds.labels),), np.float32)
        self.observation_space = Box(-most, most, seen.shape[1:], np.float32)

    def _beginning(self, random: np.random.Generator) -> tuple[Floats, Floats | None]:
        """The first controls, and the way to any goal."""
        controls = random.uniform(-JITTER, JITTER, self.action_space.shape)
        if self.task.goal is None:
            return controls, None
        axes, way = list(self.task.axes or range(self.dimension)), np.zeros(self.dimension)
        way[axes] = random.normal(size=len(axes))
        return controls, way * (self.task.goal / math.hypot(*way))

    def advance(
        self, actions: ArrayLike | None, restarts: Mapping[int, np.random.Generator]
    ) -> tuple[Numbers, Floats, Flags]:
        """Starts some worlds again, and steps the others unless there are no actions."""
        return self.worlds.advance(actions, {k: self._beginning(it) for k, it in restarts.items()})

    def picture(self, index: int) -> NDArray[np.uint8]:
        """One world, from a camera that keeps to its creature."""
        angles = {"yaw": 30, "pitch": 20} if self.dimension == 3 else {}
        return self.worlds.simulation(index).picture(
            target=self.worlds.creature(index)[0], span=self.span, size=(640, 480), **angles
        )
