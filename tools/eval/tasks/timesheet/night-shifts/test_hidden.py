from .case import CommandCase


class NightShiftsTest(CommandCase):
    def assert_split_at_midnight(self):
        self.assertEqual(self.succeeds("days"), ["2025-03-09  2h00m", "2025-03-10  6h00m"])
        self.assertEqual(self.succeeds("weeks"), ["2025-W10  2h00m", "2025-W11  6h00m"])
        self.assertEqual(self.succeeds("projects"), ["on-call  8h00m"])

    def test_a_shift_with_an_end(self):
        self.succeeds("add", "2025-03-09", "22:00", "06:00", "on-call")
        self.assert_split_at_midnight()

    def test_a_shift_with_a_duration(self):
        self.succeeds("add", "2025-03-09", "22:00", "+8h", "on-call")
        self.assert_split_at_midnight()

    def test_a_shift_that_is_already_in_the_file(self):
        self.file.write_text("2025-03-09 22:00 06:00 on-call\n")
        self.assert_split_at_midnight()

    def test_a_shift_until_midnight_leaves_the_next_day_out(self):
        self.succeeds("add", "2025-03-09", "22:00", "00:00", "on-call")
        self.assertEqual(self.succeeds("days"), ["2025-03-09  2h00m"])

    def test_the_hours_of_a_shift_are_booked(self):
        self.file.write_text("2025-03-09 22:00 06:00 on-call\n")
        self.fails("add", "2025-03-09", "23:00", "23:30", "website")
        self.fails("add", "2025-03-10", "05:00", "07:00", "website")
        self.succeeds("add", "2025-03-10", "06:00", "07:00", "website")
        self.succeeds("add", "2025-03-09", "05:00", "07:00", "website")

    def test_a_shift_cannot_run_into_booked_hours(self):
        self.succeeds("add", "2025-03-10", "05:00", "07:00", "website")
        self.fails("add", "2025-03-09", "22:00", "06:00", "on-call")
        self.fails("add", "2025-03-09", "22:00", "+8h", "on-call")
