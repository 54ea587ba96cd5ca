"""`solid run`: the whole SOLiD experiment, from a settings file to a page."""
