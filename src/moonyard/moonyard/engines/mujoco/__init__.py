"""The MuJoCo engine.

It runs in this process, installs with pip and is several times faster than Gazebo.
"""
