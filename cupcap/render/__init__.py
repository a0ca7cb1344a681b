"""Pictures: a layout, and painters over it."""
