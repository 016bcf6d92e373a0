from dataclasses import dataclass
from datetime import date

from .slugs import slugify


class PostError(Exception):
    """Something that the author must mend."""


@dataclass(frozen=True)
class Post:
    title: str
    day: date
    draft: bool
    body: str

    @property
    def path(self):
        return f"posts/{slugify(self.title)}.html"


def read_post(file):
    head, _, body = file.read_text(encoding="utf-8").partition("\n\n")
    pairs = (line.partition(":") for line in head.splitlines())
    fields = {name.strip().lower(): value.strip() for name, _, value in pairs}
    if not fields.get("title"):
        raise PostError(f"{file.name} has no title")
    try:
        day = date.fromisoformat(fields.get("date", ""))
    except ValueError:
        raise PostError(f"{file.name} needs a date, such as 2025-03-03") from None
    return Post(fields["title"], day, fields.get("draft") == "yes", body)
