# Frozen: scores are comparable only while this stays as it is.
extends: test.yaml
description: Half as many rocks again
terrain:
  rocks: {density: 12}
