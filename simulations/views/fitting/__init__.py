"""What `viewchain simulate` does: the view model and its rivals, fitted to the data."""
