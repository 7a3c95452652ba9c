"""A task that a user registers works wherever a built-in one does."""

import json
import shlex
import shutil
import sys
from contextlib import closing

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import moonyard
from moonyard import MoonyardError
from moonyard.agents.rollout import play
from moonyard.evaluation.worker import score_of
from moonyard.tasks import HEIGHT_SCAN, Navigate, Reading, Task, needs, registry
from support.processes import ROOT, cli, output_of
from support.recordings import run

SURVEY = "radar_survey:example/RadarSurvey-v0"
BRIEF = "--engine", "mujoco", "--set", "task.time_limit=0.5"


class Spin(Task):
    """The least that a task must define."""

    def set_up(self, seed, others):
        self.start = self.pose_on_ground(x=1, y=2, heading=0.5)

    @classmethod
    def readings(cls, robot):
        return (Reading("spin", 1, 0.01),)

    def measure(self, now):
        return [now.body.angular_velocity[2]]

    def judge(self, history):
        return "success" if history[-1].body.pose.heading > 1.5 else None

    def shaping(self, before, now):
        return {}


@pytest.fixture(scope="module", autouse=True)
def forget_the_tasks():
    """Other tests in this process list the registered tasks, and expect the built-in ones."""
    yield
    for spec in registry.tasks():
        if not spec.is_built_in:
            del registry._TASKS[spec.env_id], gymnasium.registry[spec.env_id]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A working directory that holds the example."""
    folder = tmp_path_factory.mktemp("own task")
    shutil.copy(ROOT / "examples/radar_survey.py", folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(sys, "path", list(sys.path))
        yield folder


def test_the_smallest_task_passes_gymnasiums_checker_and_can_be_done():
    moonyard.register_task("test/Spin-v0", Spin, expert=lambda task, history: [0, 1])
    env = gymnasium.make("test/Spin-v0", engine="mujoco")
    check_env(env.unwrapped, skip_render_check=True)
    env.reset(seed=0)
    pose = env.unwrapped.now.body.pose
    assert (*pose.position[:2], pose.heading) == pytest.approx((1, 2, 0.5))
    assert play(env, moonyard.make_agent("expert", env), 0).outcome == "success"


def test_a_goal_may_be_a_tuple_and_a_metric_may_be_float32_or_undefined():
    class Loose(Spin):
        def set_up(self, seed, others):
            super().set_up(seed, others)
            self.goal = 3, 4, 0

        def episode_metrics(self):
            return {"energy": np.float32(2), "energy_per_metre": np.nan}

    moonyard.register_task("test/Loose-v0", Loose, scenario="flat", expert=lambda *_: [0, 1])
    with gymnasium.make("test/Loose-v0", engine="mujoco") as env:
        rollout = play(env, moonyard.make_agent("expert", env), 0)
        score = score_of(rollout, env.unwrapped.robot_episode.task)
    assert json.loads(json.dumps(rollout.metrics))["energy"] == 2
    assert (score.goal, score.metrics) == ([3, 4], {"energy": 2})


@pytest.mark.parametrize("robot", ["helicopter", "lander"])
def test_a_robot_without_wheels_can_be_put_on_the_ground(robot):
    moonyard.register_task("test/Stand-v0", Spin, robot=robot, scenario="mars_dunes")
    env = gymnasium.make("test/Stand-v0", engine="mujoco", overrides={"soil": None})
    start = env.reset(seed=0)[1]["position"]
    for _ in range(10):
        info = env.step(np.zeros(env.action_space.shape))[4]
    # It starts clear of the highest ripple under a foot, and settles by about that ripple's height.
    assert info["position"] == pytest.approx(start, abs=0.1)


def test_the_helpers_give_a_safe_start_a_reachable_point_and_props_that_the_scan_sees():
    class Fetch(Spin):
        needs = (needs.drive, needs.ground)

        def set_up(self, seed, others):
            self.start = self.safe_pose(seed.child("start"))
            self.goal = self.reachable_point(seed.child("goal"), 1.4, 2)
            self.add_props("box", seed, base="cubesat", centre=self.goal[:2], radius=0.01)

        @classmethod
        def readings(cls, robot):
            return (HEIGHT_SCAN,)

        def measure(self, now):
            return [self.height_scan(now)]

    moonyard.register_task("test/Fetch-v0", Fetch)
    env, tops = gymnasium.make("test/Fetch-v0", engine="mujoco"), []
    for seed in range(6):
        scan, info = env.reset(seed=seed)
        assert 1.4 <= np.hypot(*(info["goal"] - info["position"])[:2]) <= 2
        box = env.unwrapped.now.props["box_0"].pose.position
        assert box[:2] == pytest.approx(info["goal"][:2], abs=0.4)
        tops.append(scan.max())
    assert max(tops) > 0.05  # the ground itself is flat
    with pytest.raises(MoonyardError, match="Fetch needs wheels"):
        gymnasium.make("test/Fetch-v0", engine="mujoco", robot="arm")


def test_a_subclass_of_a_built_in_task_has_its_expert_and_any_other_says_that_it_has_none():
    moonyard.register_task("test/Drive-v0", type("Drive", (Navigate,), {}))
    env = gymnasium.make("test/Drive-v0", engine="mujoco")
    assert play(env, moonyard.make_agent("expert", env), 0).outcome == "success"
    moonyard.register_task("test/Plain-v0", Spin)
    with pytest.raises(MoonyardError, match="test/Plain-v0 has no expert"):
        moonyard.make_agent("expert", gymnasium.make("test/Plain-v0", engine="mujoco"))


@pytest.mark.parametrize(
    ("env_id", "task", "reason"),
    [
        ("Spin", Spin, "a namespace of your own"),
        ("moonyard/Navigate-v0", Spin, "a namespace of your own"),
        ("test/Bad-v0", dict, "needs a subclass"),
        ("test/Bad-v0", type("Half", (Task,), {}), "must define judge, measure"),
        ("test/Bad-v0", type("Bad", (Spin,), {"needs": needs.drive}), "needs must be a tuple"),
        ("test/Bad-v0", type("Bad", (Spin,), {"readings": lambda s, r: ()}), "a @classmethod"),
        ("test/Bad-v0", type("Bad", (Spin,), {"Settings": object}), "subclass of Task.Settings"),
    ],
)
def test_a_bad_registration_is_refused(env_id, task, reason):
    with pytest.raises(MoonyardError, match=reason):
        moonyard.register_task(env_id, task)


def test_a_task_that_is_named_wrongly_is_refused_when_used_and_disturbs_no_other():
    moonyard.register_task("test/Named-v0", "os:getcwd")
    with pytest.raises(MoonyardError, match="needs a subclass"):
        gymnasium.make("test/Named-v0", engine="mujoco")
    assert moonyard.generate("flat", 0, {"task.time_limit": 5}).seed == 0


def test_a_verdict_that_is_not_a_name_is_refused():
    moonyard.register_task("test/Truth-v0", type("Truth", (Spin,), {"judge": lambda *_: True}))
    env = gymnasium.make("test/Truth-v0", engine="mujoco")
    env.reset(seed=0)
    with pytest.raises(MoonyardError, match="judge returned True"):
        env.step(np.zeros(2))


def test_a_safe_pose_avoids_the_tasks_own_props_whose_names_must_differ():
    class Crowded(Spin):
        def set_up(self, seed, others):
            self.add_props("box", seed, base="cubesat", count=60, radius=12, fixed=True)
            with pytest.raises(MoonyardError, match="already props named 'box'"):
                self.add_props("box", seed, base="cubesat")
            poses = [self.safe_pose(seed.child("start", k)) for k in range(40)]
            self.start = poses[0]
            offsets = [
                np.subtract(a.position, b.pose.position)[:2] for a in poses for b in self.props
            ]
            self.nearest = np.linalg.norm(offsets, axis=1).min()

    moonyard.register_task("test/Crowded-v0", Crowded)
    env = gymnasium.make("test/Crowded-v0", engine="mujoco")
    env.reset(seed=0)
    task = env.unwrapped.robot_episode.task
    assert task.nearest > task.robot.radius


def test_suites_have_held_out_seeds_that_do_not_overlap():
    moonyard.register_task("test/Suites-v0", Spin, suites={"test": "flat", "icy": "moon_mare"})
    test, icy = (moonyard.load_suite("test/Suites-v0", name) for name in ("test", "icy"))
    assert test.seeds == moonyard.load_suite("Navigate-v0", "test").seeds
    assert 9_100_000_000 <= icy.seeds[0] < icy.seeds[-1] < 10**10
    expected = moonyard.generate("moon_mare", icy.seeds[0]).heights
    assert np.array_equal(moonyard.generate(icy.scenario, icy.seeds[0]).heights, expected)


def test_a_task_that_is_defined_in_a_script_runs_in_a_vectors_workers():
    code = """
import gymnasium, moonyard
from moonyard.tasks import Navigate

class Short(Navigate):
    def judge(self, history):
        return "enough"

moonyard.register_task("me/Short-v0", Short)
envs = gymnasium.make_vec("me/Short-v0", 2, workers=1, engine="mujoco")
envs.reset(seed=0)
print(*envs.step(envs.action_space.sample())[4]["outcome"])
"""
    assert output_of(code) == "enough enough"


def test_the_example_is_solved_by_its_expert_from_the_command_line(folder):
    result = cli("run", SURVEY, "--engine", "mujoco", "--json")
    assert json.loads(result.stdout)["success_rate"] == 1, result.stderr


def test_it_is_trained_and_scored_and_a_failure_can_be_replayed(folder):
    run("train", SURVEY, *BRIEF, "--steps", 16, "--envs", 2, "--workers", 1, "--out", "policy")
    scoring = "--agent", "policy", "--suite", "test-mars", "--episodes", 1, "--workers", 1
    (failure,) = run("evaluate", SURVEY, *BRIEF, *scoring, "--out", "score")["results"]
    replayed = cli(*shlex.split(failure["replay"])[1:], "--json")
    assert json.loads(replayed.stdout)["results"][0]["return"] == failure["return"]


def test_it_is_recorded_and_a_recording_imports_nothing_by_itself(folder):
    recording = "record", SURVEY, *BRIEF, "--episodes", 1, "--workers", 1, "--out", "drives"
    assert run(*recording, "--format", "minari,lerobot,mcap")["steps"] == 5
    assert "import the module that registers it" in cli("replay", "drives").stderr
    assert "1 of 1 episodes replayed exactly" in cli("replay", "drives", "--env", SURVEY).stdout
    with (folder / "radar_survey.py").open("a") as source:
        source.write("# An edit.\n")
    with pytest.raises(MoonyardError, match="task_digest"):
        run(*recording)


def test_it_runs_in_ros_nodes_as_it_does_in_gazebo(folder):
    moonyard.load_suite(SURVEY)  # which imports it
    results = []
    for engine in ("ros", "gazebo"):
        with closing(gymnasium.make("example/RadarSurvey-v0", engine=engine)) as env:
            env.reset(seed=1)
            results.append([env.step(np.float32([1, 0.2]))[0] for _ in range(3)])
    assert np.allclose(*results, atol=1e-5)
