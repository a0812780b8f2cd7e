"""Private. Adapters that run inside the worker; none of them sees a reference."""
