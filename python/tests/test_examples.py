import os
import runpy
import signal

import fit_rope
import gait_search
import numpy as np
import pytest
import sinew
from distributed import Client, LocalCluster, as_completed
from scipy.integrate import solve_bvp


def test_feedback_brings_the_roller_to_its_goal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert np.hypot(*runpy.run_module("feedback")["error"][::2]) < 0.5
    assert sinew.Recording("roll.sinew").verify()


def test_the_fit_finds_the_stiffness_of_an_elastica():
    length, density, bend = 0.3, 0.05, 0.002
    s = np.linspace(0, length, 20)

    def slopes(s, state):
        angle, curvature = state[:2]
        load = density * 9.81 * (length - s) / bend
        return np.array([curvature, load * np.cos(angle), np.cos(angle), np.sin(angle)])

    curve = solve_bvp(
        slopes, lambda root, tip: np.r_[root[[0, 2, 3]], tip[1]], s, np.zeros((4, 20))
    )
    measured = curve.sol(s)[2:].T + np.random.default_rng(0).normal(0, 2e-4, (20, 2))
    found, left = fit_rope.fit(measured, length, density)
    assert found == pytest.approx(bend, rel=0.01) and left < 4e-4


def test_the_search_improves_and_is_the_same_after_a_worker_is_killed_and_a_restart(tmp_path):
    alone = gait_search.search(tmp_path / "alone", 4, 12)
    assert max(alone[-1]["speeds"]) > max(alone[0]["speeds"]) > 0

    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
        ) as cluster,
        Client(cluster) as client,
    ):
        victim = next(iter(client.run(os.getpid).values()))

        def with_a_death(function, gaits):
            futures = client.map(function, gaits, pure=False)
            next(as_completed(futures))
            os.kill(victim, signal.SIGKILL)
            return client.gather(futures)

        gait_search.search(tmp_path / "cluster", 1, 12, with_a_death)
        assert gait_search.search(tmp_path / "cluster", 4, 12, gait_search.on(client)) == alone
        assert victim not in client.run(os.getpid).values()

    gait_search.report(tmp_path, alone)
    best = alone[-1]["hashes"][np.argmax(alone[-1]["speeds"])]
    assert sinew.Recording(tmp_path / "gait.sinew").hash == best
    assert (tmp_path / "gait.gif").exists() and (tmp_path / "curve.svg").exists()
