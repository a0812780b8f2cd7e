"""The standard's functions as Circle builtins. Each module's `__all__` joins the namespace."""
