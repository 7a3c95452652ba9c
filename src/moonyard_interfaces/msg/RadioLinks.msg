# What one robot's antenna has in its line of sight. Both are false while its battery is empty.

builtin_interfaces/Time stamp
bool earth
bool lander
