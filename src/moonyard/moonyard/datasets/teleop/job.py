"""A recording in which a person takes the place of the agent."""

from functools import partial

from moonyard.datasets.recording.job import RecordJob
from moonyard.datasets.teleop.session import find_input, play
from moonyard.errors import MoonyardError
from moonyard.runtime.jobs import Source


class TeleopJob(RecordJob):
    def find_agent(self) -> None:
        if self.ray or (self.workers or 1) > 1:
            raise MoonyardError(
                f"agent: {self.agent} runs in this process. Leave out --ray and --workers."
            )
        find_input(self.agent)

    def source(self) -> Source:
        return partial(play, self.agent, self.env_factory, self.record_settings)
