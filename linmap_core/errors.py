"""What linmap raises and warns with."""

import warnings


class InputError(ValueError):
    """Something the user can mend. The message names the file, the place and the remedy."""


class LinmapWarning(UserWarning):
    """A caveat on a result. Those raised during a run become the study's notes."""


def warn(message: str) -> None:
    warnings.warn(message, LinmapWarning, stacklevel=3)
