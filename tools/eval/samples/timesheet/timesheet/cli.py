import argparse
import sys
from pathlib import Path

from . import reports, store
from .durations import parse_clock, parse_duration
from .entries import Entry, check_new, parse_day
from .errors import TimesheetError

REPORTS = {"days": reports.by_day, "weeks": reports.by_week, "projects": reports.by_project}


def main(argv):
    args = _parser().parse_args(argv)
    try:
        if args.command == "add":
            _add(args)
        else:
            for line in REPORTS[args.command](store.load(args.file)):
                print(line)
    except TimesheetError as error:
        print(f"timesheet: {error}", file=sys.stderr)
        return 1
    return 0


def _parser():
    parser = argparse.ArgumentParser(prog="timesheet")
    parser.add_argument("--file", type=Path, default=Path("timesheet.txt"))
    commands = parser.add_subparsers(dest="command", required=True)
    add = commands.add_parser("add", help="record some work")
    add.add_argument("day")
    add.add_argument("start")
    add.add_argument("end", help="a time, or + and a duration")
    add.add_argument("project")
    for name in REPORTS:
        commands.add_parser(name, help=f"show the hours of all {name}")
    return parser


def _add(args):
    start = parse_clock(args.start)
    end = start + parse_duration(args.end[1:]) if args.end.startswith("+") else parse_clock(args.end)
    entry = Entry(parse_day(args.day), start, end, args.project)
    check_new(entry, store.load(args.file))
    store.append(args.file, entry)
