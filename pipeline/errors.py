"""Failures that a user can act on. They are shown as one message, with no traceback."""

from pipeline.credentials import without_credentials


class CreatorsimError(Exception):
    """The message names the cause and what to do about it."""

    exit_code = 1

    def __str__(self) -> str:
        """A plug-in's error, which this may quote, often holds the address or key that it used."""
        return without_credentials(super().__str__())


class InputError(CreatorsimError):
    """Wrong files or settings."""

    exit_code = 2


class RunError(CreatorsimError):
    """A component failed one simulation run. The other runs can go on."""
