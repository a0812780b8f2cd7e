"""The standard's functions as Circle builtins.

Each public function that a module defines joins the namespace, but for `checks` and `glue`.
"""
