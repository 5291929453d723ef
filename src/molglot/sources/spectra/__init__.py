"""Tandem mass spectra from tables, MGF and MSP files."""

from molglot.sources.spectra.reader import SpectraFile, read_spectra

__all__ = ["SpectraFile", "read_spectra"]
