"""One step at a time: a net that can be edited in place, the built-in laws on it, and reading it back."""
