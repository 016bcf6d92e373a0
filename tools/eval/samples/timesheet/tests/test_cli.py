from .case import CommandCase


class CommandsTest(CommandCase):
    def test_reports_add_up_the_entries(self):
        self.succeeds("add", "2025-03-03", "09:00", "12:30", "website")
        self.succeeds("add", "2025-03-03", "12:30", "+1h45m", "customer support")
        self.succeeds("add", "2025-03-10", "09:00", "10:00", "website")
        self.assertEqual(self.succeeds("days"), ["2025-03-03  5h15m", "2025-03-10  1h00m"])
        self.assertEqual(self.succeeds("weeks"), ["2025-W10  5h15m", "2025-W11  1h00m"])
        self.assertEqual(self.succeeds("projects"), ["customer support  1h45m", "website  4h30m"])

    def test_a_missing_file_has_no_entries(self):
        self.assertEqual(self.succeeds("days"), [])

    def test_overlapping_entries_are_refused(self):
        self.succeeds("add", "2025-03-03", "09:00", "12:00", "website")
        self.assertIn("overlaps", self.fails("add", "2025-03-03", "11:00", "13:00", "support"))

    def test_an_empty_entry_is_refused(self):
        self.fails("add", "2025-03-03", "09:00", "09:00", "website")

    def test_a_broken_line_is_named(self):
        self.file.write_text("# March\n2025-03-03 nine 12:00 website\n")
        self.assertIn("line 2", self.fails("days"))
