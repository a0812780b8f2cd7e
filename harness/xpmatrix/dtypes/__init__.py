"""Quantized dtypes, and conversions between the dtypes of several libraries."""
