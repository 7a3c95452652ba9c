# How one robot's wheels work in loose soil. The arrays are empty on rigid ground.

builtin_interfaces/Time stamp
string[] names     # the wheels' joints
float64[] sinkage  # m below the soil around the rut
float64[] slip     # from 0 (rolling) to 1 (spinning); below 0 it skids
float64[] torque   # N m that the wheel exerts on the soil, about its joint's axis
