"""The trials behind `moonyard robot check`, which show how a robot behaves in the simulator."""
