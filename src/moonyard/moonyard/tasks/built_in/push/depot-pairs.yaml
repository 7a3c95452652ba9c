# Frozen: scores are comparable only while this stays as it is.
extends: depot.yaml
description: Lunar depots, with a target of a held-out colour and kind
task:
  pairs: held_out
