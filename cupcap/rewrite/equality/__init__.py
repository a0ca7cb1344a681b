"""Deciding whether two diagrams are equal by the laws."""
