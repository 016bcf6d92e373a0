import unittest

from timesheet.durations import format_duration, parse_duration
from timesheet.errors import TimesheetError


class DurationsTest(unittest.TestCase):
    def test_every_spelling_is_read(self):
        self.assertEqual([parse_duration(text) for text in ["1h30m", "90m", "1.5h", "1:30"]], [90] * 4)

    def test_other_text_is_refused(self):
        for text in ["", "90", "soon"]:
            self.assertRaises(TimesheetError, parse_duration, text)

    def test_minutes_have_two_digits(self):
        self.assertEqual(format_duration(605), "10h05m")
