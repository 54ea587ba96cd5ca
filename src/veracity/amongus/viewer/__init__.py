"""The page that replays games, beside a browser of what was said in them."""
