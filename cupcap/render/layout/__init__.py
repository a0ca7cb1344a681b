"""Pure geometry: where the nodes, wires and labels of a diagram go. It knows no painter."""
