"""The commands. No other package sees Hydra."""
