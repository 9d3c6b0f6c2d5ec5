"""Frictional contact between the head and the liner of a hip prosthesis."""
