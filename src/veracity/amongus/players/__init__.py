"""Who plays: scripts, or models."""
