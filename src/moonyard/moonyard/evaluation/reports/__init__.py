"""Reports and pictures of terrain, of evaluations and of the failures that a search has found."""
