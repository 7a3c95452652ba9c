# Frozen: scores are comparable only while this stays as it is.
extends: test.yaml
description: Twice the relief, and more and fresher craters
terrain:
  relief: {amplitude: 0.0272}
  craters: {density: 2, freshness: 0.8}
