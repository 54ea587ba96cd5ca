"""From conversations to activations: templates, tokens, and the one forward pass."""

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
"""What the demo and the experiments run on by default, as it needs no GPU."""
