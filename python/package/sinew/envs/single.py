"""An environment of one world."""

from typing import Any

import gymnasium
from gymnasium.utils import EzPickle

from sinew._native import Recording, Simulation
from sinew.envs.task import Episodes, Numbers, Task


class CreatureEnv(gymnasium.Env[Numbers, Numbers], EzPickle):
    """A creature that is rewarded for its speed. It takes the keys of a `Task`."""

    metadata: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 20}

    def __init__(self, render_mode: str | None = None, **keys: Any) -> None:
        EzPickle.__init__(self, render_mode, **keys)
        self.render_mode = render_mode
        self._episodes = Episodes(Task(**keys), 1, 1)
        self.action_space = self._episodes.action_space
        self.observation_space = self._episodes.observation_space
        self.metadata = {**self.metadata, "render_fps": 1 / self._episodes.seconds}
        self.labels = self._episodes.worlds.labels
        """What each number of an action controls."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Numbers, dict[str, Any]]:
        super().reset(seed=seed)
        return self._episodes.advance(None, {0: self.np_random})[0][0], {}

    def step(self, action: Numbers) -> tuple[Numbers, float, bool, bool, dict[str, Any]]:
        seen, rewards, ended = self._episodes.advance(action, {})
        return seen[0], float(rewards[0]), bool(ended[0]), False, {}

    def render(self) -> Any:
        return self._episodes.picture(0) if self.render_mode else None

    def simulation(self) -> Simulation:
        """A copy of its world as it stands."""
        return self._episodes.worlds.simulation(0)

    def recording(self) -> Recording:
        """The episode so far, to save for the editor or to export."""
        return self._episodes.worlds.recording(0)
