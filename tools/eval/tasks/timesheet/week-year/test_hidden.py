from .case import CommandCase


class WeekYearTest(CommandCase):
    def weeks_of(self, *days):
        for day in days:
            self.succeeds("add", day, "09:00", "10:00", "website")
        return self.succeeds("weeks")

    def test_december_can_belong_to_the_next_year(self):
        weeks = self.weeks_of("2024-01-02", "2024-12-30", "2025-01-02")
        self.assertEqual(weeks, ["2024-W01  1h00m", "2025-W01  2h00m"])

    def test_january_can_belong_to_the_year_before(self):
        weeks = self.weeks_of("2020-12-31", "2021-01-03", "2021-01-04")
        self.assertEqual(weeks, ["2020-W53  2h00m", "2021-W01  1h00m"])
