"""Reading URDF, xacro and SDF into a model that the engines can simulate."""
