"""What tasks need to know about the ground: heights, hazards and safe places."""
