# Frozen: scores are comparable only while this stays as it is.
extends: test.yaml
description: Lunar yards, with instructions in held-out words
task:
  wordings: held_out
