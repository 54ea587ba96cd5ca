"""The rules, the log of a game, and what each player sees of it."""
