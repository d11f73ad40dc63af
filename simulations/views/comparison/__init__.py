"""Comparing the conditions of an object, for both `analyze` and `simulate`."""
