# Frozen: scores are comparable only while this stays as it is.
extends: test.yaml
description: Three times as many rocks
terrain:
  rocks: {density: 4.5}
