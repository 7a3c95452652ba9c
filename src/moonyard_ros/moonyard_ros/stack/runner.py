"""Runs episodes in which a stack drives, in lockstep or at a real-time factor."""

import logging
import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from moonyard.agents.rollout import Rollout
from moonyard.envs.env import MoonyardEnv
from moonyard.errors import MoonyardError
from moonyard.pose import Pose
from moonyard.state import Command
from moonyard_ros.launch.namespace_lock import claim
from moonyard_ros.launch.processes import DISCOVERY
from moonyard_ros.stack.connection import HUNG, QUIET, Connection, StackFailure
from moonyard_ros.stack.settings import Stack

logger = logging.getLogger(__name__)

REPEATED = (
    "the stack subscribed to a topic late, so the start was published again. Its runs "
    "may not repeat. Advertise its commands only after it has subscribed to everything."
)
ROUND_TIME = 60 * 10**9
"""Each episode starts just after a multiple of these nanoseconds, so slow timers keep their phase."""
MAX_BACKLOG = 0.1
"""The most seconds of delay that a paced run makes up for, by stepping faster afterwards."""


@dataclass
class StackRun:
    """What happened in one episode."""

    poses: list[Pose]
    """The true pose at the start and after each control step."""
    commands: list[Command] = field(default_factory=list)
    reward: float = 0.0
    start: int = 0
    """The clock's nanoseconds at the start."""
    received: list[tuple[int, str, Any]] = field(default_factory=list)
    command_count: int = 0
    """The number of messages on the command topic that had the most."""
    wall_seconds: float = 0.0
    simulator_seconds: float = 0.0
    """The part of `wall_seconds` that was not spent waiting for the stack or for the pace."""
    failure: StackFailure | None = None
    warnings: list[str] = field(default_factory=list)
    log: bytes = b""
    """The stack's output until the episode ended."""
    exit_log: bytes = b""
    """Its output while it was being stopped, if it was."""


class StackRunner:
    def __init__(self, stack: Stack, env: MoonyardEnv, live: bool = False) -> None:
        """`live` shows the stack's output, and keeps lockstep from running faster than real time."""
        self._stack, self._env, self._live = stack, env, live
        self._connection: Connection | None = None
        env.core.published = list(env.robot.settings.sensors.mounted().values())

    def play(
        self, seed: int, watch: Callable[[], object] = lambda: None
    ) -> tuple[Rollout, StackRun]:
        """Run one episode. `watch` is called after the reset and each step."""
        core = self._env.core
        core.begin(seed)
        episode = self._env.robot_episode
        run, parameters = StackRun([episode.body.pose]), episode.info()["parameters"]
        watch()
        is_new = self._connection is None
        self._connection = link = self._connection or Connection(
            self._stack, core.robot, self._live
        )
        try:
            link.wait_until_started() if is_new else link.reset()
            self._start(link, run)
            self._drive(link, run, watch)
        except StackFailure as failure:
            run.failure = failure
        except BaseException:
            self.close()
            raise
        link.drain()
        run.received, run.start = link.received, run.start or link.topics.instance.start
        missing = [] if run.failure else link.missing_resets()
        run.warnings += [
            f"the stack's service {name} is missing or of an unknown type, so it was restarted."
            for name in missing
        ]
        run.log = link.process.take_log()
        if run.failure or missing or not self._stack.settings.reset:
            if link.process.status is None:
                link.process.note("The episode is over, so the stack now gets SIGINT.")
            link.process.stop()
            run.exit_log = link.process.take_log()
            self.close()
        outcome = run.failure.outcome if run.failure else str(episode.outcome)
        track, seconds = np.array([pose.position for pose in run.poses]), round(episode.now.time, 6)
        return Rollout(
            seed, parameters, outcome, run.reward, episode.task.goal, track, seconds
        ), run

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _start(self, link: Connection, run: StackRun) -> None:
        """Publish the start until the stack answers. The episode's own time has not begun."""
        core, settings = self._env.core, self._stack.settings
        link.commands.forget()
        link.received, nothing, subscribers = [], link.commands.counts.copy(), link.subscribers()
        clock = link.topics.instance
        clock.nanoseconds += -clock.nanoseconds % ROUND_TIME
        link.topics.begin(core.episode, core.spec.name)
        deadline, is_repeated = time.monotonic() + settings.start_timeout, False
        pause = QUIET if settings.pace == "lockstep" else core.episode.period / settings.pace
        while not link.wait(lambda: link.is_commanded(nothing), pause):
            if time.monotonic() > deadline:
                raise link.silence("sent no command")
            if settings.pace != "lockstep":
                link.topics.hold()
            elif link.subscribers() > subscribers:  # A node has started late, and missed the start.
                link.settle()
                subscribers = link.subscribers()
                if not link.is_commanded(nothing):
                    link.topics.publish()
                    is_repeated = True
        if is_repeated:
            run.warnings.append(REPEATED)
            link.settle()  # A second answer to the start must not count for the next step.
        link.find_estimate()
        run.start = link.topics.instance.start

    def _drive(self, link: Connection, run: StackRun, watch: Callable[[], object]) -> None:
        episode, loop, commands = self._env.robot_episode, self._env.core.episode, link.commands
        pace, timeout = self._stack.settings.pace, self._stack.settings.timeout
        factor = (1.0 if self._live else None) if pace == "lockstep" else pace
        started = due = heard = time.monotonic()
        link.drain()
        first, waited, reached = commands.counts.copy(), 0.0, 0.0

        def wait(condition: Callable[[], object], seconds: float) -> bool:
            nonlocal waited
            before = time.monotonic()
            try:
                return link.wait(condition, seconds)
            finally:
                waited += time.monotonic() - before

        def keep_pace() -> None:
            nonlocal due, reached
            if factor:
                due = (
                    max(due, time.monotonic() - MAX_BACKLOG) + (loop.state.time - reached) / factor
                )
                reached = loop.state.time
                wait(lambda: False, due - time.monotonic())

        try:
            while True:
                run.commands.append(commands.next_command(episode.now, link.topics.instance.clock))
                for _ in link.topics.control_step({"robot": run.commands[-1]}):
                    keep_pace()
                run.poses.append(episode.body.pose)
                run.reward += episode.reward
                watch()
                if episode.outcome:
                    return  # The last step is not published: its answer would come too late.
                link.drain()
                before = commands.counts.copy()
                link.topics.publish()
                if pace == "lockstep" and not wait(partial(link.is_commanded, before), timeout):
                    raise StackFailure(HUNG, f"it sent no command for {timeout:g} s, in lockstep.")
                keep_pace()
                link.drain()
                if commands.fresh:
                    heard = time.monotonic()
                elif pace != "lockstep" and time.monotonic() > heard + timeout:
                    raise StackFailure(HUNG, f"it sent no command for {timeout:g} s.")
        finally:
            run.wall_seconds = time.monotonic() - started
            run.simulator_seconds = run.wall_seconds - waited
            sent = commands.counts - first
            run.command_count = 1 + max(sent.values(), default=0)
            regular = {topic for topic, count in sent.items() if count > len(run.commands) / 2}
            if pace == "lockstep" and len(regular) > 1 and regular - self._stack.wait_for:
                run.warnings.append(
                    "the stack sends several commands for each step, so its runs may not repeat. "
                    f"Add `wait_for: [{', '.join(sorted(regular))}]` to its file."
                )


@contextmanager
def live_player(
    stack: Stack, env: MoonyardEnv
) -> Iterator[Callable[[int, Callable[[], object]], Rollout]]:
    """Yield a function that plays a seed in the user's own ROS domain, where RViz can watch."""
    stack.check(env.robot, 1 / env.core.control_rate)
    os.environ.setdefault(DISCOVERY, "LOCALHOST")
    if not (lock := claim("/", "simulator")):
        raise MoonyardError(
            "a simulator with plain names is running. End it, or set another ROS_DOMAIN_ID."
        )

    def play(seed: int, watch: Callable[[], object]) -> Rollout:
        rollout, run = runner.play(seed, watch)
        for text in run.warnings + [f"{rollout.outcome}: {run.failure}"] * bool(run.failure):
            logger.warning(f"moonyard: {text}")
        return rollout

    with lock, closing(StackRunner(stack, env, live=True)) as runner:
        yield play
