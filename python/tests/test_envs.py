import gymnasium
import numpy as np
import pytest
import sinew
import sinew.envs
from gymnasium.utils.env_checker import check_env

NAMES = [f"sinew/{name}-v0" for name in ("Walker", "Crawler", "Roller", "Jellyfish")]


@pytest.mark.parametrize("name", NAMES)
def test_each_follows_gymnasium(name):
    check_env(gymnasium.make(name, render_mode="rgb_array").unwrapped)


@pytest.mark.parametrize("name", NAMES)
def test_a_vector_is_many_single_ones_across_episodes_and_each_can_be_saved(name, tmp_path):
    many, one = (
        gymnasium.make_vec(name, 3, max_episode_steps=4),
        gymnasium.make(name, max_episode_steps=4),
    )
    many.action_space.seed(0)
    assert np.array_equal(many.reset(seed=5)[0][2], one.reset(seed=7)[0])
    for step in range(9):
        actions = many.action_space.sample()
        found = [part[2] for part in many.step(actions)[:4]]
        wanted = (one.reset()[0], 0, False, False) if step == 4 else one.step(actions[2])[:4]
        assert all(map(np.array_equal, found, wanted)) and found[3] == (step in (3, 8))
    many.unwrapped.recording(2).save(tmp_path / "episode.sinew")
    saved = sinew.Recording(tmp_path / "episode.sinew")
    assert saved.verify() and saved.hash == one.unwrapped.simulation().hash


def test_the_walkers_own_gait_is_rewarded_by_its_speed():
    env = gymnasium.make("sinew/Walker-v0", effort=0, reach=0.15)
    env.reset(seed=0)
    phases, start = np.array([0, 0.75, 0.5, 0.25] * 2), env.unwrapped.simulation().positions
    rewards = [env.step(np.sin(2 * np.pi * (0.05 * k / 0.7 + phases)))[1] for k in range(100)]
    moved = (env.unwrapped.simulation().positions - start)[:, 0].mean()
    assert moved > 1 and 0.05 * sum(rewards) == pytest.approx(moved)


@pytest.mark.parametrize(("name", "axes"), [("Roller", [0, 2]), ("Jellyfish", [0, 1, 2])])
def test_steering_at_the_goal_reaches_it(name, axes):
    env = gymnasium.make(f"sinew/{name}-v0")
    (seen, _), has_ended, is_cut = env.reset(seed=1), False, False
    while not (has_ended or is_cut):
        way = seen[-3:][axes]
        seen, _, has_ended, is_cut, _ = env.step(way / np.linalg.norm(way))
    assert has_ended


def test_any_scene_with_motors_or_listed_muscles_is_an_environment():
    wheel = {"kind": "ball", "name": "wheel", "center": [0, 0], "radius": 0.1}
    axle = {"kind": "hinge", "name": "axle", "a": "wheel", "point": [0, 0], "motor": {"speed": -4}}
    cord = {
        "kind": "strand",
        "name": "a cord",
        "points": [[1, 0], [2, 0]],
        "stretch": 100,
        "damping": 0.05,
    }
    cord["muscles"] = [{"ends": [0, 1], "amplitude": 0.2}]
    env = sinew.envs.make(
        {"dimension": 2, "gravity": [0, 0], "object": [wheel, cord], "joint": [axle]}
    )
    env.reset(seed=0)
    for _ in range(20):
        seen = env.step(np.array([-1, 0.5]))[0]
    ends = env.unwrapped.simulation().positions[1:, 0]
    assert env.unwrapped.labels == ["a cord: link 0", "axle"]
    assert [np.ptp(ends), seen[-3]] == pytest.approx([0.8, 2], abs=0.01)


def test_mistakes_raise_and_take_no_step():
    with pytest.raises(sinew.SceneError, match="no muscle"):
        sinew.envs.make("rope-drop")
    env = sinew.envs.CreatureEnv(scene="walker")
    env.reset(seed=0)
    for action in (np.zeros(7), np.full(8, np.nan)):
        with pytest.raises(ValueError, match="8"):
            env.step(action)
    assert env.simulation().tick == 0
