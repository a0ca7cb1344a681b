"""Which diagrams of a derivation are shown, and in what form."""
