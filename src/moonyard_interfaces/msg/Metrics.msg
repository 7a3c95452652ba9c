# The task's own figures for the episode so far, in SI units.

builtin_interfaces/Time stamp
string[] names
float64[] values
