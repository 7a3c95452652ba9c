"""World bundles: folders that Gazebo opens, and that load back as the same world."""
