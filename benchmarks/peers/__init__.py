"""What viewchain's server is measured against."""
