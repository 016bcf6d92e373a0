from dataclasses import dataclass
from datetime import date

from .errors import TimesheetError


@dataclass(frozen=True)
class Entry:
    day: date
    start: int
    end: int
    project: str

    @property
    def minutes(self):
        return self.end - self.start

    def overlaps(self, other):
        return self.day == other.day and self.start < other.end and other.start < self.end


def parse_day(text):
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise TimesheetError(f"{text!r} is not a date, such as 2025-03-03") from None


def check_new(entry, entries):
    if entry.start == entry.end:
        raise TimesheetError("an entry cannot start and end at the same time")
    for other in entries:
        if entry.overlaps(other):
            raise TimesheetError(f"this overlaps with {other.project} on {other.day}")
