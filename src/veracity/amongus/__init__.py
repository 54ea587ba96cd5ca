"""Among Us: a game whose record knows what happened and who saw it, so that every statement can be checked."""
