extends: flat
description: Episodes of three seconds, for the demo, which takes no --set

task:
  time_limit: 3
