"""The child process in which a backend runs, and the ways to talk to it."""
