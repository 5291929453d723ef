"""Text metrics, retrieval and the bootstrap, as pure functions."""
