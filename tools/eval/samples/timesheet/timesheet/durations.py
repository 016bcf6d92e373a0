"""Durations and times of day are whole minutes."""

import re

from .errors import TimesheetError


def parse_duration(text):
    """Reads 2h, 45m, 1h30m, 1.5h or 1:30."""
    if match := re.fullmatch(r"(\d+):([0-5]\d)", text):
        return int(match[1]) * 60 + int(match[2])
    match = re.fullmatch(r"(?:(\d+(?:\.\d+)?)h)?(?:(\d+)m)?", text)
    if not text or not match:
        raise TimesheetError(f"{text!r} is not a duration, such as 1h30m")
    return round(float(match[1] or 0) * 60) + int(match[2] or 0)


def format_duration(minutes):
    return f"{minutes // 60}h{minutes % 60:02}m"


def parse_clock(text):
    match = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", text)
    if not match:
        raise TimesheetError(f"{text!r} is not a time, such as 09:30")
    return int(match[1]) * 60 + int(match[2])


def format_clock(minutes):
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"
