"""The page of a run, drawn from its results alone."""
