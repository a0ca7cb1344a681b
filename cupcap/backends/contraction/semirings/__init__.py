"""Other arithmetics for the steps of a program: semirings, and arrays that keep only their entries."""
