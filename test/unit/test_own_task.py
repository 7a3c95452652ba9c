"""A scenario's `task.type`: the user's subclass of an environment's task."""

import sys

import gymnasium
import numpy as np
import pytest

import moonyard
from moonyard import MoonyardError
from moonyard.agents.rollout import play
from moonyard.tasks import Navigate
from moonyard.tasks.selection import check_task_keys
from moonyard.world import Scenario
from support.processes import ROOT
from support.tasks import TASKS

BATTERY = "examples/battery.yaml"


@pytest.fixture(autouse=True)
def _in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


def make(name="Navigate", scenario=BATTERY, **overrides):
    keys = {f"task.{key}": value for key, value in overrides.items()}
    return gymnasium.make(f"moonyard/{name}-v0", engine="mujoco", scenario=scenario, overrides=keys)


@pytest.mark.slow
def test_it_adds_a_reading_and_a_reward_to_the_same_episode():
    plain, own = make(scenario="moon_crater_field"), make(capacity=100)
    (_, _), (first, _) = plain.reset(seed=3), own.reset(seed=3)
    (before, reward, *_), (after, more, *_, info) = plain.step([1, 0]), own.step([1, 0])
    assert own.observation_space.shape == (len(before) + 1,)
    assert 0.65 < first[-1] < 1.05
    np.testing.assert_allclose(after[:-1], before, atol=0.1)  # each has its own noise
    turned = 0.1 * abs(own.unwrapped.now.body.joint_velocities).sum()
    assert info["reward_terms"]["energy"] == pytest.approx(-5 * turned / 100)
    assert more == pytest.approx(reward + info["reward_terms"]["energy"])


@pytest.mark.parametrize(("capacity", "outcome"), [(20, "flat"), (5000, "success")])
def test_its_keys_and_its_judgement_count_and_the_expert_still_drives(capacity, outcome):
    env = make(capacity=capacity)
    assert play(env, moonyard.make_agent("expert", env), 2).outcome == outcome


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"capacity": -1}, "task.capacity: should be greater than 0"),
        ({"capacty": 1}, "Did you mean 'capacity'"),
        ({"name": "Push"}, "battery.yaml:5: task.type: should name a subclass of .*Push"),
        ({"type": "os:getcwd"}, "should name a subclass"),
        ({"type": "examples.battery:Batery"}, "has no 'Batery'"),
        ({"type": "nowhere:Task"}, "cannot import nowhere"),
        ({"type": {"choice": ["examples.battery:Battery"]}}, "write package.module:Name"),
    ],
)
def test_mistakes_name_the_key(arguments, message):
    with pytest.raises(MoonyardError, match=message):
        make(**arguments)


def test_the_class_cannot_change_between_episodes():
    with pytest.raises(MoonyardError, match=r"task\.type cannot change"):
        make(scenario="flat").reset(
            options={"parameters": {"task.type": "examples.battery:Battery"}}
        )


def test_text_from_elsewhere_cannot_name_one():
    with pytest.raises(MoonyardError, match="was not named at start-up"):
        Scenario.from_text((ROOT / BATTERY).read_text(), "request")


def test_where_no_task_is_named_any_tasks_keys_will_do():
    def check(**keys):
        check_task_keys(Scenario.load("flat", {"task": keys}).document)

    for entry in TASKS.values():
        check(**entry.task.Settings().model_dump())
    check(type="examples.battery:Battery", capacity=5)
    with pytest.raises(MoonyardError, match=r"task\.tumble: should be less than"):
        check(tumble=1000, angle_tolerance=3)
    with pytest.raises(MoonyardError, match="Did you mean 'landmarks'"):
        check(crate_mass=3, landmark=3)


class Errand(Navigate):
    """There and back, with a bonus in the one step that turns it round."""

    turned = None

    def track(self, history):
        now = history[-1]
        if self.turned is None and np.hypot(*(self.goal - now.body.pose.position)[:2]) < 1:
            self.turned, self.goal = now.step, np.array(self.start.position)

    def shaping(self, before, now):
        return super().shaping(before, now) | ({"copy": 100} if self.turned == now.step else {})


class Clumsy(Navigate):
    def measure(self, now):
        return super().measure(now)[: 2 - bool(self.world.seed)]

    def shaping(self, before, now):
        return {"time": 1} if now.step > 1 else {"gain": -np.inf}


@pytest.fixture
def own(monkeypatch):
    """A maker of environments for the classes above."""
    monkeypatch.setitem(sys.modules, "mine", sys.modules[__name__])
    near = {"task.min_distance": 3, "task.max_distance": 4}
    options = {"engine": "mujoco", "scenario": "flat", "action_repeat": 3}
    return lambda name: gymnasium.make(
        "moonyard/Navigate-v0", overrides={**near, "task.type": f"mine:{name}"}, **options
    )


def test_the_expert_follows_a_goal_that_moves_and_a_term_may_come_and_go(own):
    env = own("Errand")
    for seed in range(3):
        rollout = play(env, moonyard.make_agent("expert", env), seed)
        assert rollout.outcome == "success"
        assert np.hypot(*(rollout.track[-1] - rollout.track[0])[:2]) < 0.6
        assert 100 < rollout.total_reward < 125


def test_a_short_measure_and_an_infinite_or_taken_term_are_refused(own):
    env = own("Clumsy")
    with pytest.raises(MoonyardError, match="gives 11 numbers, and its readings name 266"):
        env.reset(seed=1)
    env.reset(seed=0)
    for message in ("'gain' is -inf", "'time' is taken"):
        with pytest.raises(MoonyardError, match=message):
            env.step([0, 0])


def test_an_edit_to_the_class_makes_another_scenario_of_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path[:])
    digests = set()
    for bound in (1, 2, 1):
        source = f"from moonyard.tasks import Navigate\nclass Edited(Navigate): bound = {bound}"
        (tmp_path / "edited.py").write_text(source)
        digests.add(Scenario.load("flat", {"task.type": "edited:Edited"}).digest())
    assert len(digests) == 2
