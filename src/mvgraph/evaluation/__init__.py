"""Metrics, cross-validation and calibration, on NumPy arrays."""
