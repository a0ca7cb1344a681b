"""Types, generators, composition, the graph and its stored form."""
