"""Parsing, notations, rewrites, structural facts, formulas and similarity."""
