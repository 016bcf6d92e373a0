from .case import CommandCase


class OvertimeTest(CommandCase):
    def setUp(self):
        super().setUp()
        self.succeeds("add", "2025-03-03", "09:00", "18:00", "website")
        self.succeeds("add", "2025-03-17", "09:00", "14:15", "website")

    def test_every_spelling_gives_the_differences_and_the_balance(self):
        expected = ["2025-W10  9h00m  +1h30m", "2025-W12  5h15m  -2h15m", "balance  -0h45m"]
        for target in ["7.5h", "7h30m", "450m", "7:30"]:
            self.assertEqual(self.succeeds("weeks", "--target", target), expected)

    def test_no_difference_has_a_plus(self):
        self.assertEqual(self.succeeds("weeks", "--target", "9h")[0], "2025-W10  9h00m  +0h00m")

    def test_a_target_of_nothing_is_a_target(self):
        self.assertEqual(self.succeeds("weeks", "--target", "0h")[-1], "balance  +14h15m")

    def test_a_bad_target_is_a_mistake(self):
        self.assertNotEqual(self.fails("weeks", "--target", "plenty"), "")
