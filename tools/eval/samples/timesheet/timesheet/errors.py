class TimesheetError(Exception):
    """A mistake of the user's, which is shown without a traceback."""
