"""`enum.StrEnum`, also for a worker that `--python` starts on Python 3.10."""

import enum
import sys

if sys.version_info >= (3, 11):
    StrEnum = enum.StrEnum
else:

    class StrEnum(str, enum.Enum):
        __str__ = str.__str__
