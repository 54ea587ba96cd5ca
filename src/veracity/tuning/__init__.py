"""LoRA training on TRL: what SOLiD and the Among Us fine-tune share."""
