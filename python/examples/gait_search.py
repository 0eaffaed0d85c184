"""Teaches the walker to run, by the cross-entropy method, in one process or on a Dask cluster.

    python gait_search.py out                                 # on this machine's cores
    python gait_search.py out --cluster tcp://scheduler:8786

It writes `search.json` after each generation, and goes on from that if it is run again. At the end
it writes the best gait as `gait.sinew` and `gait.gif`, and the learning curve as `curve.svg`.
"""

import argparse
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import sinew
from distributed import Client
from matplotlib.figure import Figure

MUSCLES, SECONDS = 8, 5

# A gait has a period, and then an amplitude and a phase for each muscle. Each is from 0 to 1.
Gait = list[float]
Trial = tuple[float, str]
Mapper = Callable[[Callable[[Gait], Trial], list[Gait]], Iterable[Trial]]


def walker(gait: Gait, record: bool = False) -> sinew.Simulation:
    """The built-in walker with this gait."""
    period, muscles = 0.25 + 0.75 * gait[0], zip(gait[1::2], gait[2::2], strict=True)
    rhythms = {
        f"object.walker.springs[{index}].muscle": {
            "period": period,
            "amplitude": 0.25 * amplitude,
            "phase": phase,
        }
        for index, (amplitude, phase) in enumerate(muscles)
    }
    return sinew.Simulation("walker", set=rhythms, record=record)


def trial(gait: Gait) -> Trial:
    """Its mean speed in m/s, and the hash of its last state."""
    sim = walker(gait)
    start = sim.positions[:, 0].mean()
    sim.step(round(SECONDS * sim.rate))
    return float(sim.positions[:, 0].mean() - start) / SECONDS, sim.hash


def search(
    folder: Path, generations: int, population: int, mapper: Mapper = map
) -> list[dict[str, Any]]:
    """Returns every generation: its gaits, with the speed and the hash of each."""
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / "search.json"
    history: list[dict[str, Any]] = json.loads(file.read_text()) if file.exists() else []
    while len(history) < generations:
        random, shape = np.random.default_rng(len(history)), (population, 1 + 2 * MUSCLES)
        gaits = random.uniform(size=shape)
        if history:
            order = np.argsort(history[-1]["speeds"], kind="stable")[::-1]
            best = np.array(history[-1]["gaits"])[order[: max(2, population // 5)]]
            gaits = random.normal(best.mean(axis=0), best.std(axis=0) + 0.02, shape).clip(0, 1)
            gaits[0] = best[0]
        speeds, hashes = zip(*mapper(trial, gaits.tolist()), strict=True)
        history.append({"gaits": gaits.tolist(), "speeds": list(speeds), "hashes": list(hashes)})
        draft = file.with_suffix(".partial")
        draft.write_text(json.dumps(history))
        draft.replace(file)
        print(f"generation {len(history)}: {max(speeds):.2f} m/s", flush=True)
    return history


def on(client: Client) -> Mapper:
    """Runs the trials on a cluster. Dask gives those of a worker that dies to another."""
    return lambda function, gaits: client.gather(client.map(function, gaits, pure=False))


def report(folder: Path, history: list[dict[str, Any]]) -> None:
    """Writes the best gait, and the learning curve."""
    speeds = np.array([generation["speeds"] for generation in history])
    sim = walker(history[-1]["gaits"][speeds[-1].argmax()], record=True)
    sim.step(round(SECONDS * sim.rate))
    sim.save(folder / "gait.sinew")
    sim.export(folder / "gait.gif", fps=25)

    figure = Figure(figsize=(6, 3), layout="constrained")
    axes = figure.subplots()
    for label, curve in (("best", speeds.max(axis=1)), ("median", np.median(speeds, axis=1))):
        axes.plot(np.arange(1, len(history) + 1), curve, label=label)
    axes.set(xlabel="Generation", ylabel="Speed, in m/s")
    axes.legend()
    figure.savefig(folder / "curve.svg", metadata={"Date": None})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cluster", help="the address of a scheduler")
    parser.add_argument("--generations", type=int, default=30)
    parser.add_argument("--population", type=int, default=50)
    given = parser.parse_args()
    local: dict[str, Any] = (
        {} if given.cluster else {"host": "127.0.0.1", "dashboard_address": None}
    )
    with Client(given.cluster, **local) as client:
        history = search(given.folder, given.generations, given.population, on(client))
    report(given.folder, history)
