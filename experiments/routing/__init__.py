"""The chains: making them, handing them out, cutting them, and how far they have come."""
