"""The Gazebo engine, renderer and GUI.

Gazebo runs in child processes, which isolate its signal handlers, aborts, log output and leaks.
"""
