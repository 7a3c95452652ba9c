"""The episode loop and its Gymnasium interface."""

from moonyard.envs.env import MoonyardEnv
from moonyard.envs.episode import EpisodeLoop

__all__ = ["EpisodeLoop", "MoonyardEnv"]
