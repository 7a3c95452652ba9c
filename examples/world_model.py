"""Learn Navigate's dynamics from a recording, and drive by planning inside the learned model.

    moonyard record Navigate-v0 --agent straight --noise 0.4 --action-repeat 4 --engine mujoco \\
        --episodes 800 --out out/drives
    python examples/world_model.py out/drives

One thing is built in: the ground keeps still while the rover moves, so a later height scan is the
first one seen from another pose. How the rover moves on that ground, and what ends an episode, is
learned.
"""

import argparse
import json
import sys
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

import moonyard
from moonyard.datasets import Dataset, open_dataset
from moonyard.state import BodyState

SPACING, ROWS, COLUMNS, ORIGIN = 0.2, 17, 15, (4, 7)
"""The height scan's grid, as docs/tasks/navigate.md describes it."""
MOTION, SCAN, GOAL_UNIT = slice(3, 11), slice(11, None), 20.0
HORIZON, LOOKAHEAD = 5, 8
"""Actions in a row, in training and in a plan."""
PLANS, ROUNDS = 64, 2
FAILURE_COST = 12.0
"""In metres of progress."""
TEST_SUITE = 9_001_000_000


def grid(ahead: range, left: range) -> Tensor:
    return SPACING * torch.cartesian_prod(torch.tensor(ahead), torch.tensor(left))


WHOLE = grid(range(-ORIGIN[0], ROWS - ORIGIN[0]), range(-ORIGIN[1], COLUMNS - ORIGIN[1]))
UNDER, AROUND = grid(range(-2, 4), range(-2, 3)), grid(range(-3, 4), range(-3, 4))


def turned(points: Tensor, yaw: Tensor) -> Tensor:
    (x, y), cos, sin = points.unbind(-1), yaw.cos(), yaw.sin()
    return torch.stack([cos * x - sin * y, sin * x + cos * y], -1)


def look(maps: Tensor, poses: Tensor, points: Tensor) -> Tensor:
    """Maps [batch, 1, row, column] at `points` about each of `poses` [batch, k, (x, y, z, yaw)]."""
    cells = (poses[..., None, :2] + turned(points, poses[..., 3:])) / SPACING + torch.tensor(ORIGIN)
    places = (2 * cells / torch.tensor([ROWS - 1, COLUMNS - 1]) - 1).flip(-1)
    return F.grid_sample(maps, places, padding_mode="border", align_corners=True)[:, 0]


def goal_of(observations: Tensor) -> Tensor:
    """Metres ahead and to the left."""
    return observations[..., :2] * observations[..., 2:3] * GOAL_UNIT


def scan_of(observations: Tensor) -> Tensor:
    return observations[:, SCAN].reshape(-1, 1, ROWS, COLUMNS)


class Prediction(NamedTuple):
    """Arrays [batch, plan, step, ...], in the frame of the observation that they start from."""

    poses: Tensor
    motions: Tensor
    """The velocities and the up vector, as in an observation."""
    failures: Tensor
    """The logit that this step ends the episode badly."""


class WorldModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.hazards = nn.Sequential(
            nn.Conv2d(1, 16, 3, padding=1, padding_mode="replicate"),
            *(nn.ReLU(), nn.Conv2d(16, 16, 1), nn.ReLU(), nn.Conv2d(16, 1, 3, padding=1)),
        )
        self.exposure = nn.Parameter(-6 - 4 * AROUND.square().sum(-1))
        self.dynamics = nn.Sequential(
            *(nn.Linear(len(UNDER) + 10, 128), nn.SiLU(), nn.Linear(128, 128), nn.SiLU()),
            nn.Linear(128, 4 + 8 + 1),
        )

    def forward(self, observations: Tensor, plans: Tensor) -> Prediction:
        """`plans` are actions [batch, plan, step, 2]."""
        scan = scan_of(observations)
        level = F.avg_pool2d(F.pad(scan, (1, 1, 1, 1), "replicate"), 3, 1)
        hazards = 4 * self.hazards(30 * (scan - level))
        pose = torch.zeros(*plans.shape[:2], 4)
        motion, steps = observations[:, None, MOTION].expand(-1, plans.shape[1], -1), []
        for action in plans.unbind(2):
            ground = look(scan, pose, UNDER) - pose[..., 2:3]
            out = self.dynamics(torch.cat([8 * ground, 3 * motion, action], -1))
            move, change, upset = (0.2 * out).split([4, 8, 1], -1)
            pose = pose + torch.cat([turned(move[..., :2], pose[..., 3]), move[..., 2:]], -1)
            motion = motion + change
            risks = look(hazards, pose.detach(), AROUND) + self.exposure
            steps.append((pose, motion, torch.cat([risks, 5 * upset - 6], -1).logsumexp(-1)))
        return Prediction(*(torch.stack(part, 2) for part in zip(*steps, strict=True)))


class Windows(NamedTuple):
    """Each recorded observation, and what truly followed in the next HORIZON steps."""

    observations: Tensor
    actions: Tensor
    poses: Tensor
    later: Tensor
    """Rows of `truth`."""
    failed: Tensor
    valid: Tensor
    """False past the end of the episode."""
    truth: Tensor

    @classmethod
    def of(cls, dataset: Dataset) -> "Windows":
        parts, offset = [], 0
        for episode in dataset:
            count = len(episode)
            ahead = np.arange(count)[:, None] + np.arange(HORIZON)
            steps = ahead.clip(max=count - 1)
            yaws = np.unwrap([BodyState.from_array(row).pose.heading for row in episode.body])
            track = torch.tensor(np.column_stack([episode.body[:, :3], yaws]))
            poses = track[steps + 1] - track[:-1, None]
            poses[..., :2] = turned(poses[..., :2], -track[:-1, None, 3])
            failed = episode.terminations[steps] & (episode.outcome != "success")
            seen = episode.observations[:-1], episode.actions[steps], poses.float()
            parts.append((*seen, offset + steps, failed, ahead < count, episode.truth[1:]))
            offset += count
        return cls(*(torch.tensor(np.concatenate(part)) for part in zip(*parts, strict=True)))


def train(data: Windows, updates: int) -> WorldModel:
    model = WorldModel()
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.02)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, total_steps=updates)
    for update in range(updates):
        rows = torch.randint(len(data.actions), (128,))
        poses, motions, failures = (
            part[:, 0] for part in model(data.observations[rows], data.actions[rows, None])
        )
        losses = (
            3 * (poses - data.poses[rows]).norm(dim=-1)
            + (motions - data.truth[:, MOTION][data.later[rows]]).norm(dim=-1)
            + F.binary_cross_entropy_with_logits(
                failures, data.failed[rows].float(), reduction="none"
            )
        )
        loss = losses[data.valid[rows]].mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        if update % 500 == 0:
            print(f"update {update} of {updates}: loss {loss.item():.3f}", file=sys.stderr)
    return model.requires_grad_(False)


def errors(model: WorldModel, data: Windows, steps: int) -> dict[str, dict[str, float]]:
    """Root mean square, against the truth so many steps on: the model's, and that of no change."""
    rows = data.valid[:, steps - 1]
    now, true = data.observations[rows], data.truth[data.later[rows, steps - 1]]
    pose, motion, _ = (part[:, :, steps - 1] for part in model(now, data.actions[rows, None]))
    goal = turned(goal_of(now) - pose[:, 0, :2], -pose[:, 0, 3])
    scan = (look(scan_of(now), pose, WHOLE) - pose[..., 2:3])[:, 0]
    parts = {
        "goal position, m": (goal, goal_of(now), goal_of(true)),
        "linear velocity, m/s": (motion[:, 0, :3], now[:, 3:6], true[:, 3:6]),
        "angular velocity, rad/s": (motion[:, 0, 3:6], now[:, 6:9], true[:, 6:9]),
        "up vector": (motion[:, 0, 6:], now[:, 9:11], true[:, 9:11]),
        "height scan, m": (scan, now[:, SCAN], true[:, SCAN]),
    }
    return {
        name: {
            "model": F.mse_loss(ours, real).item() ** 0.5,
            "no change": F.mse_loss(same, real).item() ** 0.5,
        }
        for name, (ours, same, real) in parts.items()
    }


class Planner:
    """Tries plans around its best so far, on nothing but the observation and the model."""

    def __init__(self, model: WorldModel) -> None:
        self._model = model

    def reset(self) -> None:
        self._plan = torch.tensor([1.0, 0.0]).repeat(LOOKAHEAD, 1)
        self._random = torch.Generator().manual_seed(0)

    @torch.inference_mode()
    def __call__(self, observation: np.ndarray) -> np.ndarray:
        now, plan = torch.tensor(observation)[None], self._plan
        for deviation in torch.linspace(0.9, 0.3, ROUNDS):
            knots = torch.randn(PLANS, 2, 3, generator=self._random)
            noise = F.interpolate(knots, LOOKAHEAD, mode="linear", align_corners=True).mT
            plans = torch.cat([plan[None], (plan + deviation * noise).clamp(-1, 1)])
            plan = plans[self._cost(now, plans).argmin()]
        self._plan = torch.cat([plan[1:], plan[-1:]])
        return plan[0].numpy()

    def _cost(self, now: Tensor, plans: Tensor) -> Tensor:
        poses, motions, failures = (part[0] for part in self._model(now, plans[None]))
        goals = turned(goal_of(now) - poses[..., :2], -poses[..., 3])
        distances = goals.norm(dim=-1)
        under_way = distances.cummin(-1).values.roll(1, -1) > 0.3
        under_way[:, 0] = True
        risk = 1 - (1 - failures.sigmoid() * under_way).prod(-1)
        tilt = motions[..., 6:].square().sum(-1)
        facing = goals[:, -1, 0] / distances[:, -1]
        return (
            2 * ((distances + tilt) * under_way).mean(-1)
            - 0.3 * facing * under_way[:, -1]
            + FAILURE_COST * risk
        )


def outcomes(env: Any, agent: Any, seeds: range) -> Counter[str]:
    found: Counter[str] = Counter()
    for seed in seeds:
        observation, info = env.reset(seed=seed)
        agent.reset()
        while "outcome" not in info:
            observation, *_, info = env.step(agent(observation))
        found[info["outcome"]] += 1
    return found


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("dataset", help="a recording of Navigate-v0's state vector")
    parser.add_argument("--updates", type=int, default=3000)
    parser.add_argument("--episodes", type=int, default=100, help="to drive, in held-out worlds")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)

    dataset = open_dataset(options.dataset)
    seen, unseen = dataset.split("train"), dataset.split("test")
    if not (seen and unseen):
        raise moonyard.MoonyardError("the train or the test split is empty. Record more episodes.")
    if dataset.env_id != "moonyard/Navigate-v0" or isinstance(dataset[0].observations, dict):
        raise moonyard.MoonyardError("record Navigate-v0, with no cameras and no sensors.")
    if seen[-1].seed >= TEST_SUITE:  # they are in the order of their seeds
        raise moonyard.MoonyardError(
            "these are the worlds that it is scored in. Use a lower --seed."
        )
    model, test = train(Windows.of(seen), max(options.updates, 10)), Windows.of(unseen)
    period = dataset.arguments["action_repeat"] / 10
    predictions = {f"{steps * period:g} s": errors(model, test, steps) for steps in (1, HORIZON)}
    with dataset.make_env() as env:
        seeds = range(TEST_SUITE, TEST_SUITE + options.episodes)
        agents = {"planner": Planner(model), "straight": moonyard.make_agent("straight", env)}
        drives = {name: outcomes(env, agent, seeds) for name, agent in agents.items()}

    if options.json:
        print(json.dumps({"errors": predictions, "outcomes": drives}, indent=2))
        return
    print(f"Trained on {len(seen)} worlds. RMS error in {len(unseen)} others:")
    for ahead, table in predictions.items():
        print(f"{ahead + ' ahead':28}{'model':>8}{'no change':>11}")
        for name, row in table.items():
            print(f"  {name:26}{row['model']:8.3f}{row['no change']:11.3f}")
    for name, found in drives.items():
        print(f"{name}: {found['success']} of {len(seeds)} held-out worlds, {dict(found)}")


if __name__ == "__main__":
    try:
        main()
    except moonyard.MoonyardError as error:
        sys.exit(f"error: {error}")
