"""What the page can do: show a sentence, rewrite by hand, and prove."""
