"""Running a model node by node, to see which part of a backend is at fault."""
