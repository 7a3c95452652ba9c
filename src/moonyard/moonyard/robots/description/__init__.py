"""Reading URDF, xacro, SDF and MJCF into a model that the engines can simulate."""
