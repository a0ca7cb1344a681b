"""Quick search among diagrams of boxes and plain wires, with definitions unfolded and monoids flattened."""
