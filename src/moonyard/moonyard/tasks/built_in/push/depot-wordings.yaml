# Frozen: scores are comparable only while this stays as it is.
extends: depot.yaml
description: Lunar depots, with instructions in held-out words
task:
  wordings: held_out
