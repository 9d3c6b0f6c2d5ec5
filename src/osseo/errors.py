"""Failures that users see as a message, with no traceback."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class OsseoError(Exception):
    """A failure whose message says what went wrong and what to do."""


class InputError(OsseoError, ValueError):
    """A config, table or model file that cannot be used. Names the key, row or file."""


class SolveError(OsseoError):
    """One sample cannot be solved. The others of its campaign go on."""


class DamagedFileError(InputError):
    """A stored file is truncated or altered."""

    def __init__(self, path: object) -> None:
        super().__init__(f"{path} is damaged or was not written by Osseo")
        self.path = path


@contextmanager
def plain_errors() -> Iterator[None]:
    """End the process with the bare message of a user's or the system's fault."""
    try:
        yield
    except (OsseoError, OSError) as error:
        sys.exit("\n".join(f"osseo: {line}" for line in str(error).splitlines()))
