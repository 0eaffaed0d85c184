"""An environment of many worlds, which Rust steps on all cores."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from sinew._native import Recording, Simulation
from sinew.envs.single import CreatureEnv
from sinew.envs.task import Episodes, Flags, Floats, Numbers, Task


class CreatureVectorEnv(VectorEnv[Numbers, Numbers, NDArray[Any]]):
    """With a seed s, world k gives the bits of a `CreatureEnv` with the seed s + k.

    A world whose episode has ended starts again in the next step, and ignores that action.
    """

    metadata: dict[str, Any] = {**CreatureEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        threads: int | None = None,
        **keys: Any,
    ) -> None:
        self.num_envs, self.render_mode = num_envs, render_mode
        self._episodes = Episodes(Task(**keys), num_envs, threads)
        self.single_action_space = self._episodes.action_space
        self.single_observation_space = self._episodes.observation_space
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.metadata = {**self.metadata, "render_fps": 1 / self._episodes.seconds}
        self.labels = self._episodes.worlds.labels
        """What each number of an action controls."""
        self._limit = max_episode_steps or np.inf
        self._randoms = [seeding.np_random()[0] for _ in range(num_envs)]
        self._steps = np.zeros(num_envs, dtype=int)
        self._is_over: Flags = np.zeros(num_envs, dtype=bool)

    def _advance(self, actions: Numbers | None, restarts: Flags) -> tuple[Numbers, Floats, Flags]:
        randoms = {int(index): self._randoms[index] for index in np.flatnonzero(restarts)}
        outcome = self._episodes.advance(actions, randoms)
        self._steps = np.where(restarts, 0, self._steps + (actions is not None))
        self._is_over = self._is_over & ~restarts
        return outcome

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Numbers, dict[str, Any]]:
        restarts = np.asarray((options or {}).get("reset_mask", [True] * self.num_envs), dtype=bool)
        if seed is not None:
            seeds = range(seed, seed + self.num_envs) if isinstance(seed, int) else seed
            for index, own in zip(range(self.num_envs), seeds, strict=True):
                if own is not None and restarts[index]:
                    self._randoms[index] = seeding.np_random(own)[0]
        return self._advance(None, restarts)[0], {}

    def step(self, actions: Numbers) -> tuple[Numbers, Floats, Flags, Flags, dict[str, Any]]:
        seen, rewards, ended = self._advance(actions, self._is_over)
        is_cut = self._steps >= self._limit
        self._is_over = ended | is_cut
        return seen, rewards, ended, is_cut, {}

    def render(self) -> Any:
        return (
            tuple(map(self._episodes.picture, range(self.num_envs))) if self.render_mode else None
        )

    def simulation(self, index: int) -> Simulation:
        """A copy of one world as it stands."""
        return self._episodes.worlds.simulation(index)

    def recording(self, index: int) -> Recording:
        """The episode of one world so far. One that has ended is there until the next step."""
        return self._episodes.worlds.recording(index)
