"""Files and public data sets, read into examples and split."""
