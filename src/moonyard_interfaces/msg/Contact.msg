# A point at which something presses on a robot, in the map frame.

string link                   # the robot's link
string other                  # ground, rock, or the name of a prop or of another robot
geometry_msgs/Point position
geometry_msgs/Vector3 force   # on the link, in N
