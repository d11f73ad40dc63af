"""From a data set to a result: fits, figures and reports."""
