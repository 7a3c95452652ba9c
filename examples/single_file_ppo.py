"""PPO in one file, in the style of CleanRL, for a task whose observation is a vector.

It writes an ONNX file, which moonyard's commands and its ROS 2 node take:

    ./run python examples/single_file_ppo.py --out out/ppo.onnx
    ./run moonyard evaluate Fly-v0 --agent out/ppo.onnx --engine mujoco
"""

import argparse
from collections import deque
from pathlib import Path

import gymnasium
import numpy as np
import torch
from torch import nn

ROLLOUT, EPOCHS, MINIBATCHES = 64, 5, 8
LEARNING_RATE, GAMMA, LAMBDA, CLIP, REWARD_SCALE = 1e-3, 0.98, 0.92, 0.2, 0.1
PENALTIES = {"task.rewards.failure": -2, "task.rewards.forfeit": 0}
"""With a task's own penalties, PPO learns to wait for the time limit and so risk nothing."""


class Compress(nn.Module):
    """A symmetric logarithm. As a layer, it is exported with the rest of the actor."""

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return values.sign() * values.abs().log1p()


def mlp(inputs: int, outputs: int, gain: float) -> nn.Sequential:
    last = nn.Linear(128, outputs)
    nn.init.orthogonal_(last.weight, gain)
    nn.init.zeros_(last.bias)
    hidden = nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU()
    return nn.Sequential(Compress(), *hidden, last)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--env", default="Fly-v0", help="an id without moonyard/, such as Fly-v0")
    parser.add_argument("--steps", type=int, default=1_000_000)
    parser.add_argument("--envs", type=int, default=64)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("out/ppo.onnx"))
    args = parser.parse_args()

    torch.manual_seed(args.seed)
    torch.set_num_threads(1)  # The workers need the cores.
    envs = gymnasium.make_vec(
        f"moonyard:moonyard/{args.env}",
        args.envs,
        engine="mujoco",
        autoreset_mode="SameStep",
        overrides=PENALTIES,
    )
    (inputs,), (outputs,) = envs.single_observation_space.shape, envs.single_action_space.shape
    actor, critic = mlp(inputs, outputs, 0.01), mlp(inputs, 1, 1.0)
    log_std = nn.Parameter(torch.full((outputs,), -1.0))
    parameters = [*actor.parameters(), *critic.parameters(), log_std]
    optimizer = torch.optim.Adam(parameters, LEARNING_RATE, eps=1e-5)

    observation = torch.from_numpy(envs.reset(seed=args.seed * args.envs)[0])
    successes, updates = deque(maxlen=200), max(args.steps // (ROLLOUT * args.envs), 1)
    for update in range(updates):
        optimizer.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)
        rollout = []
        with torch.no_grad():
            for _ in range(ROLLOUT):
                policy = torch.distributions.Normal(actor(observation), log_std.exp())
                action = policy.sample()
                following, reward, terminated, truncated, info = envs.step(action.numpy())
                reward = torch.tensor(REWARD_SCALE * reward, dtype=torch.float32)
                for index in np.flatnonzero(truncated):  # The time limit is no fault of the policy.
                    reward[index] += GAMMA * critic(torch.from_numpy(info["final_obs"][index]))[0]
                if (ended := terminated | truncated).any():
                    successes.extend(info["final_info"]["is_success"][ended])
                going = torch.from_numpy(~ended).float()
                rollout.append((observation, action, policy.log_prob(action).sum(1), reward, going))
                observation = torch.from_numpy(following)

            states, actions, old, rewards, going = map(torch.stack, zip(*rollout, strict=True))
            values = critic(torch.cat([states, observation[None]]))[..., 0]
            advantages, running = rewards + GAMMA * going * values[1:] - values[:-1], 0
            for step in reversed(range(ROLLOUT)):
                advantages[step] = running = (
                    advantages[step] + GAMMA * LAMBDA * going[step] * running
                )
            batch = [states, actions, old, advantages, advantages + values[:-1]]

        for _ in range(EPOCHS):
            for rows in torch.randperm(ROLLOUT * args.envs).chunk(MINIBATCHES):
                state, action, before, advantage, target = (
                    one.flatten(0, 1)[rows] for one in batch
                )
                policy = torch.distributions.Normal(actor(state), log_std.exp())
                ratio = (policy.log_prob(action).sum(1) - before).exp()
                advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
                gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
                loss = 0.5 * (critic(state)[:, 0] - target).square().mean() - gain.mean()
                optimizer.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(parameters, 1.0)
                optimizer.step()
        rate = f"{np.mean(successes):.0%}" if successes else "unknown"
        print(f"{(update + 1) * ROLLOUT * args.envs:,} steps, success {rate}", flush=True)

    envs.close()
    args.out.parent.mkdir(parents=True, exist_ok=True)
    torch.onnx.export(actor, (observation[:1],), args.out, dynamo=False)


if __name__ == "__main__":
    main()
