"""The passage-level fine-tune: copy what misleads, and unlearn what lies."""
