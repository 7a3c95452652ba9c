from setuptools import find_packages, setup

NODES = (
    "nav2_goals",
    "obstacles",
    "policy",
    "randomizer",
    "simulator",
    "viewer",
    "world_generator",
)
PROGRAMS = {"demo": "demo.__main__", **{name: f"nodes.{name}" for name in NODES}}

setup(
    name="moonyard_ros",
    version="0.2.0",
    packages=find_packages(),
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/moonyard_ros"]),
        ("share/moonyard_ros", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={
        "console_scripts": [
            f"{name} = moonyard_ros.{module}:main" for name, module in PROGRAMS.items()
        ]
    },
)
