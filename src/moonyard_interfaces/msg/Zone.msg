# A circle on the ground, in the map frame.

string name
geometry_msgs/Point centre
float64 radius  # m
