"""What a researcher does to a whole study, from adding an object to exporting its data."""
