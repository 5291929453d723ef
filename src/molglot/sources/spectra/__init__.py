"""Tandem mass spectra from tables, MGF and MSP files."""

from molglot.sources.spectra.reader import SPECTRUM_SUFFIXES, SpectraFile, read_spectra

__all__ = ["SPECTRUM_SUFFIXES", "SpectraFile", "read_spectra"]
