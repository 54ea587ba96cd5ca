"""The HTTP monitor: an OpenAI-compatible server that scores what it generates."""
