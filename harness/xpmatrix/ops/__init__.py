"""Declaring an op by its arguments, and what follows from that: cases, checks and reduction."""
