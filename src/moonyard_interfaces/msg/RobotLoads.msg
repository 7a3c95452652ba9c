# What RobotState leaves out of one robot's state at the end of a control step.

float64[] joint_efforts  # N m or N, for the movable joints in the order of the description
Contact[] contacts
bool lights              # whether its lights are on
Wheels wheels
float64 payload          # kg of soil in its bucket
Power power
RadioLinks radio
