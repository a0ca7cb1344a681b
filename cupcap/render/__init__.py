"""Pictures: one layout, and painters over it that load only when they are used."""
