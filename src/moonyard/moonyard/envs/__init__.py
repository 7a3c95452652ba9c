"""The episode loop, and Gymnasium's view of it."""

from moonyard.envs.env import MoonyardEnv
from moonyard.envs.episode import EpisodeLoop

__all__ = ["EpisodeLoop", "MoonyardEnv"]
