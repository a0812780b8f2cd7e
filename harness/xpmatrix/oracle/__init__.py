"""Private. References and comparisons; never imports a backend."""
