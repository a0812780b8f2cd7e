"""The libraries under test, and all that differs between them. None of them sees a reference.

A backend is a frontend, which turns a program into something to run, and a runtime with its
options. `base` has the eager one, where a namespace is both; `models` has those that build a model.
Modules named ``script`` write a backend's part of a repro script.
"""
