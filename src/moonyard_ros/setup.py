from setuptools import find_packages, setup

PROGRAMS = (
    "demo",
    "nav2_goals",
    "obstacles",
    "policy",
    "randomizer",
    "simulator",
    "viewer",
    "world_generator",
)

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
        "console_scripts": [f"{name} = moonyard_ros.executables:{name}" for name in PROGRAMS]
    },
)
