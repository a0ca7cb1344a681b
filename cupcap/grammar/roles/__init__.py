"""Who does what to whom: what each leg of a word is for."""
