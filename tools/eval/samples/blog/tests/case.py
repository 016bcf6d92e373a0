import tempfile
import unittest
from pathlib import Path

from blog.site import build


class SiteCase(unittest.TestCase):
    def build(self, *posts):
        """Builds a site from the texts of some posts, and returns its pages by path."""
        with tempfile.TemporaryDirectory() as directory:
            source, target = Path(directory), Path(directory, "site")
            for number, text in enumerate(posts):
                (source / f"{number}.md").write_text(text, encoding="utf-8")
            build(source, target)
            files = target.rglob("*.html")
            return {file.relative_to(target).as_posix(): file.read_text(encoding="utf-8") for file in files}


def post(title, date="2025-03-03", **fields):
    head = "".join(f"{name}: {value}\n" for name, value in {"title": title, "date": date, **fields}.items())
    return f"{head}\nSome text.\n"
