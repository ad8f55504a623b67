"""Every error that a user is meant to read, split by whose fault it is."""


class HarnessError(Exception):
    """An error whose message is complete without a traceback."""

    exit_code = 2


class InputError(HarnessError):
    """The arguments or a file given to us are wrong."""


class UnavailableError(HarnessError):
    """The machine lacks something: a model, the network or an optional extra."""


class RunError(HarnessError):
    """A run started and did not finish."""


class RefusedError(HarnessError):
    """Something is not what its pin says, or has no pin."""

    exit_code = 4
