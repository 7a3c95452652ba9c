# The rover, allowed on any slope, so that Navigate finds a start on every one.
extends: rover
limits: {slope: 89}
