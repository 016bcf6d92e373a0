from collections import Counter

from .durations import format_duration


def by_day(entries):
    return _lines(_totals(entries, lambda entry: entry.day.isoformat()))


def by_week(entries):
    return _lines(_totals(entries, lambda entry: _week_of(entry.day)))


def by_project(entries):
    return _lines(_totals(entries, lambda entry: entry.project))


def _week_of(day):
    return f"{day.year}-W{day.isocalendar()[1]:02}"


def _totals(entries, key):
    totals = Counter()
    for entry in entries:
        totals[key(entry)] += entry.minutes
    return sorted(totals.items())


def _lines(totals):
    return [f"{label}  {format_duration(minutes)}" for label, minutes in totals]
