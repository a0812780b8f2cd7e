"""The source of calls of each dialect in ``dialects/``, in a module of the same name.

``expression(name, args, kwargs, script) -> str``
    The source of one call, from the sources of its arguments. Imports and helper functions go
    to ``script.need(...)``. Its value must have the structure that the dialect returns in the
    worker, so that the paths of `Output` fit.
``whole_script(script) -> str | None``, optional
    The entire text, where the usual frame does not fit; None keeps the frame. `frame.assemble`
    builds it from a set-up and an expression.
"""
