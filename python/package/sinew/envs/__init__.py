"""Environments for Gymnasium. Importing this registers them.

They are `sinew/Walker-v0`, `sinew/Crawler-v0`, `sinew/Roller-v0` and `sinew/Jellyfish-v0`, and `make`
gives one for any other scene.
"""

from typing import Any

import gymnasium

from sinew.envs.single import CreatureEnv
from sinew.envs.task import Numbers, Scene, Task
from sinew.envs.vector import CreatureVectorEnv

__all__ = ["CreatureEnv", "CreatureVectorEnv", "Task", "make"]

_SEA = {
    "dimension": 3,
    "object": [{"kind": "jellyfish", "name": "jellyfish", "center": [0, 0, 0]}],
    "force": [{"kind": "fluid", "buoyancy": True}],
}

_TASKS: dict[str, dict[str, Any]] = {
    "Walker": {"scene": "walker", "reach": 0.25},
    "Crawler": {"scene": "crawler", "reach": 0.2},
    "Roller": {"scene": "roller", "ticks": 6, "speed": 2.0, "axes": (0, 2), "goal": 5.0},
    "Jellyfish": {"scene": _SEA, "ticks": 6, "speed": 0.08, "goal": 0.6, "effort": 0.001},
    "Scene": {},
}

for _name, _keys in _TASKS.items():
    gymnasium.register(
        f"sinew/{_name}-v0",
        entry_point="sinew.envs:CreatureEnv",
        vector_entry_point="sinew.envs:CreatureVectorEnv",
        max_episode_steps=400,
        kwargs=_keys,
    )


def make(scene: Scene, **keys: Any) -> gymnasium.Env[Numbers, Numbers]:
    """An environment of any scene with muscles, motors or a creature to steer.

    It takes the keys of a `Task`, and those of `gymnasium.make`. For many worlds, give the same to
    `gymnasium.make_vec("sinew/Scene-v0", scene=...)`.
    """
    return gymnasium.make("sinew/Scene-v0", scene=scene, **keys)
