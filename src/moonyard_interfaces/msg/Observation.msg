# The task's observation, as a Gymnasium environment gives it, with its noise and delay.

builtin_interfaces/Time stamp
uint64 step             # Control steps since the episode began.
float32[] state         # The vector that the task's page describes.
float32[] visual_state  # The same without its privileged values, as it goes with camera images.
