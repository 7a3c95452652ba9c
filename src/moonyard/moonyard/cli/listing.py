from moonyard.cli import options


def listing(as_json: options.Json = False) -> None:
    """Show the scenarios, environments, robots, agents, suites, engines, bases and materials."""
    from moonyard.agents import AGENTS
    from moonyard.assets import BASES, MATERIALS
    from moonyard.engines import ENGINES
    from moonyard.robots import load_robot, robots
    from moonyard.tasks.registry import tasks
    from moonyard.tasks.suites import NAMES
    from moonyard.world import Scenario, presets

    sections = {
        "scenarios": {name: Scenario.load(name).resolve(0)[0].description for name in presets()},
        "environments": {spec.env_id: f"{spec.robot} in {spec.scenario}" for spec in tasks()},
        "robots": {name: load_robot(name).settings.description for name in robots()},
        "agents": {name: (agent.__doc__ or "").rstrip(".") for name, agent in AGENTS.items()},
        "suites": NAMES,
        "engines": dict.fromkeys(ENGINES, ""),
        "bases": dict.fromkeys(BASES, ""),
        "materials": {name: f"{one.density:,} kg/m³" for name, one in MATERIALS.items()},
    }
    if as_json:
        options.print_json({name: list(entries) for name, entries in sections.items()})
        return
    for name, entries in sections.items():
        options.print_table([name.capitalize(), ""], ((f"  {k}", v) for k, v in entries.items()))
