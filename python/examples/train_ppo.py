"""Trains a policy with Stable-Baselines3, and saves one of its episodes as `episode.sinew`.

pip install stable-baselines3
python train_ppo.py sinew/Walker-v0 --steps 150000
"""

import argparse

import gymnasium
import sinew.envs
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("environment", nargs="?", default="sinew/Walker-v0")
parser.add_argument("--steps", type=int, default=150_000)
given = parser.parse_args()

worlds = make_vec_env(given.environment, n_envs=8, seed=0)
model = PPO("MlpPolicy", worlds, n_steps=256, batch_size=256, gamma=0.95, seed=0, device="cpu")
model.learn(given.steps)

env = gymnasium.make(given.environment)
(seen, _), rewards, is_over = env.reset(seed=0), [], False
while not is_over:
    seen, reward, has_ended, is_cut, _ = env.step(model.predict(seen, deterministic=True)[0])
    rewards.append(float(reward))
    is_over = has_ended or is_cut
assert isinstance(env.unwrapped, sinew.envs.CreatureEnv)
env.unwrapped.recording().save("episode.sinew")
print(f"The mean reward of a step is {sum(rewards) / len(rewards):.2f}")
