# Frozen: scores are comparable only while this stays as it is.
extends: test.yaml
description: Lunar yards, with a target of a held-out kind
task:
  kinds: held_out
