"""Vocabularies beyond a backend's namespace, for ops spelt ``dialect:name``.

Each module has ``resolve(name, backend)``, which returns the function to call, and may have
``preload()``, which imports its libraries once before the worker forks. A function returns arrays
of the backend and plain data. Like all of the worker, a dialect needs only NumPy to be imported.
"""
