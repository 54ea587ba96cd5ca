"""What is said, and whether each passage of it is true, misleading or a lie."""
