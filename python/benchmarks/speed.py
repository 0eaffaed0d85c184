"""Measures what Python adds to a tick, and the steps of an environment in a CPU second."""

import time
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
import sinew
import sinew.envs


def voxel_walker() -> dict[str, Any]:
    """An arch of 22 squares of springs, with 36 points. The upright sides of its legs are muscles."""
    cells = [(x, y) for x in range(7) for y in range(4) if y >= 2 or x not in (2, 3, 4)]
    points = sorted({(x + i, y + j) for x, y in cells for i in (0, 1) for j in (0, 1)})
    lines = [(0, 0, 1, 0), (0, 1, 1, 1), (0, 0, 0, 1), (1, 0, 1, 1), (0, 0, 1, 1), (0, 1, 1, 0)]
    links = sorted({((x + a, y + b), (x + c, y + d)) for x, y in cells for a, b, c, d in lines})
    springs: list[dict[str, Any]] = [
        {
            "ends": [points.index(a), points.index(b)],
            "stiffness": 2000,
            "damping": 15,
            "collide": a[0] == b[0] or a[1] == b[1],
            "muscle": {} if a[0] == b[0] and a[1] < 2 else None,
        }
        for a, b in links
    ]
    body = {"kind": "network", "points": 0.1 * np.array(points) + [0, 0.011], "springs": springs}
    floor = {"kind": "plane", "point": [0, 0], "normal": [0, 1], "friction": 0.9}
    return {
        "dimension": 2,
        "object": [body | {"mass": 0.2, "radius": 0.01, "friction": 0.9}, floor],
    }


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    """The best of three."""
    times = []
    for _ in range(3):
        start = clock()
        work()
        times.append(clock() - start)
    return min(times)


def ticks(batch: int, total: int = 3000) -> float:
    """The seconds of one of the walker's ticks, when so many are run by each call."""

    def work() -> None:
        sim = sinew.Simulation("walker")
        for _ in range(total // batch):
            sim.step(batch)

    return seconds(work) / total


def steps(env: Any, count: int, clock: Callable[[], float] = time.process_time) -> float:
    """The steps of all its worlds in a second, under random actions."""
    env.action_space.seed(0)
    actions = [env.action_space.sample() for _ in range(count)]

    def work() -> None:
        env.reset(seed=0)
        for action in actions:
            env.step(action)

    return count * int(getattr(env, "num_envs", 1)) / seconds(work, clock)


if __name__ == "__main__":
    inside, outside = ticks(3000), ticks(1)
    print(
        f"A tick takes {1e6 * inside:.1f} us in Rust, and {outside / inside:.2f} times that from Python"
    )
    for each in (1, 3):
        rate = steps(sinew.envs.make(voxel_walker(), ticks=each), 400)
        print(f"36 points, with ticks={each}: {rate:.0f} steps a CPU second")
    for name in ("Walker", "Crawler", "Roller", "Jellyfish"):
        one = steps(gymnasium.make(f"sinew/{name}-v0"), 100)
        many = steps(gymnasium.make_vec(f"sinew/{name}-v0", 16), 30, time.perf_counter)
        print(f"{name}: {one:.0f} steps a CPU second, and {many:.0f} a second in 16 worlds")
