import json

from .case import CommandCase

OLD = "# März\r\n2025-03-04  09:00 12:30 café website\r\n\r\n2025-03-03 13:00 14:00 support".encode()
ADD = ["add", "2025-03-05", "09:00", "+1h", "support"]


def entry(day, start, end, project, note=""):
    return {"day": day, "start": start, "end": end, "project": project, "note": note}


class JsonLinesTest(CommandCase):
    def records(self):
        return [json.loads(line) for line in self.file.read_bytes().splitlines()]

    def files(self):
        return {file.name: file.read_bytes() for file in self.file.parent.iterdir()}

    def test_a_new_file_holds_any_note(self):
        note = 'Said "no".\nThen\u2028left.'
        self.succeeds(*ADD, "--note", note)
        self.assertEqual(self.records(), [{"version": 2}, entry("2025-03-05", "09:00", "10:00", "support", note)])
        self.assertEqual(self.succeeds("days"), ["2025-03-05  1h00m"])
        self.assertNotIn("timesheet.txt.bak", self.files())

    def test_reports_read_an_old_file_and_write_nothing(self):
        self.file.write_bytes(OLD)
        self.assertEqual(self.succeeds("projects"), ["café website  3h30m", "support  1h00m"])
        self.assertEqual(self.files(), {"timesheet.txt": OLD})

    def test_the_first_add_converts_and_later_ones_keep_the_backup(self):
        self.file.write_bytes(OLD)
        self.succeeds(*ADD, "--note", "first")
        self.succeeds("add", "2025-03-06", "09:00", "10:00", "support")
        expected = [
            {"version": 2},
            entry("2025-03-04", "09:00", "12:30", "café website"),
            entry("2025-03-03", "13:00", "14:00", "support"),
            entry("2025-03-05", "09:00", "10:00", "support", "first"),
            entry("2025-03-06", "09:00", "10:00", "support"),
        ]
        self.assertEqual(self.records(), expected)
        self.assertEqual(self.files()["timesheet.txt.bak"], OLD)

    def test_a_failed_add_changes_nothing(self):
        for content in [OLD + b"\nbroken\n", OLD + b"\n2025-03-05 09:30 11:00 overlap\n"]:
            self.file.write_bytes(content)
            self.fails(*ADD)
            self.assertEqual(self.files(), {"timesheet.txt": content})

    def test_a_later_version_is_left_alone(self):
        content = b'{"version": 3}\n'
        self.file.write_bytes(content)
        self.fails("days")
        self.fails(*ADD)
        self.assertEqual(self.files(), {"timesheet.txt": content})
