"""Engine-independent worlds: their scenarios, generation, and storage."""

from moonyard.world.loading import load_world
from moonyard.world.scenario import Scenario, presets
from moonyard.world.world import World, generate

__all__ = ["Scenario", "World", "generate", "load_world", "presets"]
