"""One participant's visit: admission, trials and completion."""
