"""Errors that are told to the user in one message, without a traceback."""


class InputError(Exception):
    """Something the user supplied cannot be used. The message gives the cause and the remedy."""


class LabError(Exception):
    """The lab cannot do its work, through no fault of the installer."""


class ResultsError(Exception):
    """Results cannot be saved, so there is no point in running further rows."""
