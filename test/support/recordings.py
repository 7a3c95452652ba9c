"""Making small recordings, and reading them as other tools do."""

import json
from collections import defaultdict
from contextlib import closing
from importlib import import_module
from pkgutil import resolve_name

from typer.testing import CliRunner

from moonyard.cli import app
from moonyard.datasets import open_dataset
from moonyard.datasets.recording.job import RecordJob
from moonyard.datasets.recording.worker import RecordWorker
from moonyard.runtime.jobs import SeedJob, seeds_from

NEAR = {"terrain.size": 12, "task.min_distance": 2, "task.max_distance": 3}
"""Navigate, over in a few seconds."""


def sets(overrides):
    return [word for key, value in overrides.items() for word in ("--set", f"{key}={value}")]


def run(*arguments):
    """A command's JSON. It runs in this process, which saves the imports."""
    result = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def record(folder, count, env="Navigate-v0", agent="expert", order=list, **arguments):
    """With no worker to start. `order` is that in which each pair of episodes finishes."""
    recording = RecordJob(env, agent, engine="mujoco", **{"overrides": NEAR, **arguments})
    recorder = RecordWorker(
        recording.env_factory, recording.agent_factory, recording.record_settings
    )

    def play(seeds):
        for seed in seeds:
            pair = [seed, *(other for other in [next(seeds, None)] if other is not None)]
            yield from map(recorder.run, order(pair))

    with closing(recording.open_folder(folder)) as dataset_folder:
        SeedJob(
            dataset_folder.log,
            seeds_from(recording.seed),
            count,
            recording.record_settings.successes,
        ).finish(play)
    return open_dataset(folder), recording


class Here:
    """An executor that does a worker's jobs in this process, which saves importing torch again."""

    def map(self, target, arguments, seeds, timeout, give_up):
        yield from map(resolve_name(target)(*arguments).run, seeds)


def read_bag(folder):
    """By MCAP's own reader and rclpy: for each topic, its messages with their times in s."""
    from mcap.reader import make_reader
    from rclpy.serialization import deserialize_message

    topics = defaultdict(list)
    with open(next(folder.glob("*.mcap")), "rb") as file:
        reader = make_reader(file, validate_crcs=True)
        assert reader.get_header().profile == "ros2"
        for schema, channel, message in reader.iter_messages():
            assert (schema.encoding, channel.message_encoding) == ("ros2msg", "cdr")
            package, _, name = schema.name.split("/")
            kind = getattr(import_module(f"{package}.msg"), name)
            topics[channel.topic].append(
                (message.log_time / 1e9, deserialize_message(message.data, kind))
            )
    return topics
