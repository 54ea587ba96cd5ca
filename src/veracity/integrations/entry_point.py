"""What Inspect imports as it starts, for every command: it registers the scorer and the scanner."""

import sys
from importlib.util import find_spec

from veracity.integrations import inspect  # noqa: F401

# Scout may be absent, and takes seconds to import. Only `inspect eval --scanner` looks for a scanner without it.
_wanted = "inspect_scout" in sys.modules or any(word.startswith("--scanner") for word in sys.argv)
if _wanted and find_spec("inspect_scout"):
    from veracity.integrations import scout  # noqa: F401
