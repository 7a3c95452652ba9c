"""An import path that an example of release 0.1.0 uses."""
