# One robot's power budget in the last control step.

builtin_interfaces/Time stamp
float64 charge     # the share of the capacity that is left
float64 consumed   # W
float64 generated  # W from the solar panels
float64 sunlight   # the largest share of the Sun's disc that a panel has in view
float64 used       # Wh drawn since the reset
bool is_empty      # whether the robot is switched off
