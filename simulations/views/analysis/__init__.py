"""What `viewchain analyze` does: the data, described without a model."""
