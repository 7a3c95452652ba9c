# The zones that a task tells the robot about.

builtin_interfaces/Time stamp
Zone[] zones
