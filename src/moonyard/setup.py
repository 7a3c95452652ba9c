"""For colcon. pip reads pyproject.toml at the root of the repository."""

from setuptools import find_packages, setup

setup(
    name="moonyard",
    version="0.2.0",
    packages=find_packages(),
    package_data={
        "moonyard": [
            "py.typed",
            "agents/*.npz",
            "agents/*.onnx",
            "learning/rl/configs/*.yaml",
            "tasks/suite_scenarios/*.yaml",
            "tasks/built_in/*/*.yaml",
            "presets/*.yaml",
            "robots/built_in/*/*.onnx",
            "robots/built_in/*/*.yaml",
            "robots/built_in/*/*.urdf",
        ],
    },
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/moonyard"]),
        ("share/moonyard", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={"console_scripts": ["moonyard = moonyard.cli:main"]},
)
