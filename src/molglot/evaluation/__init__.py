"""Asking a model, scoring its answers and writing the results folder."""
