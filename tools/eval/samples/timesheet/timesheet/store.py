"""One entry on each line: day, start, end, and the project as the rest of the line.

People edit the file by hand, so blank lines and lines that start with # are skipped.
"""

from .durations import format_clock, parse_clock
from .entries import Entry, parse_day
from .errors import TimesheetError


def load(path):
    if not path.exists():
        return []
    entries = []
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), start=1):
        if not line.strip() or line.startswith("#"):
            continue
        try:
            day, start, end, project = line.split(maxsplit=3)
            entries.append(Entry(parse_day(day), parse_clock(start), parse_clock(end), project.strip()))
        except (ValueError, TimesheetError):
            raise TimesheetError(f"line {number} of {path} is not an entry") from None
    return entries


def append(path, entry):
    with path.open("a", encoding="utf-8") as file:
        file.write(f"{entry.day} {format_clock(entry.start)} {format_clock(entry.end)} {entry.project}\n")
