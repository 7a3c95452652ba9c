# Every control of one robot, for one control step.

string name                  # may be left empty where there is one robot
float64[] controls           # in SI units, in the order of the Gymnasium action; empty: the robot stops
float64[] motors             # as in RobotCommand; they replace the controls
geometry_msgs/Wrench wrench  # a push from outside on the base link, along the map's axes
