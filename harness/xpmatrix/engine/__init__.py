"""Running one cell: its cases go to the backend, and what fails is shrunk into findings."""
