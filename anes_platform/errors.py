"""The error that users are meant to read."""


class UserError(Exception):
    """A problem that the user can mend. Its message names the cause and the fix."""


class LowOptionMass(UserError):
    """A model did not answer with the option numbers."""
