# The forces on one robot at the end of a control step.

float64[] joint_efforts  # N m or N, for the movable joints in the order of the description
Contact[] contacts
