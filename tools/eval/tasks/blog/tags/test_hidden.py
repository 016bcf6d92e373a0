import re

from .case import SiteCase, post


def links(html, folder):
    return re.findall(rf"""href=["']/{folder}/([^"']*)\.html["']""", html)


def tag_pages(pages):
    return sorted(path for path in pages if path.startswith("tags/") and path != "tags/index.html")


class TagsTest(SiteCase):
    def test_a_tag_lists_its_posts_newest_first(self):
        pages = self.build(
            post("Old", "2023-01-01", tags="python, PYTHON"),
            post("New", "2025-01-01", tags="Python, Café"),
            post("Middle", "2024-01-01", tags="python!"),
            post("Untagged"),
        )
        self.assertEqual(tag_pages(pages), ["tags/cafe.html", "tags/python.html"])
        self.assertEqual(links(pages["tags/python.html"], "posts"), ["new", "middle", "old"])
        self.assertIn("<h1>Python</h1>", pages["tags/python.html"])

    def test_a_post_links_to_its_tags(self):
        pages = self.build(post("Hello", tags="Python, Tips & tricks"), post("Untagged"))
        self.assertEqual(sorted(links(pages["posts/hello.html"], "tags")), ["python", "tips-tricks"])
        self.assertEqual(links(pages["posts/untagged.html"], "tags"), [])
        self.assertIn("<h1>Tips &amp; tricks</h1>", pages["tags/tips-tricks.html"])

    def test_drafts_count_for_nothing(self):
        draft = post("Soon", "2026-01-01", tags="PYTHON, Secret", draft="yes")
        pages = self.build(post("Hello", tags="Python"), draft)
        self.assertEqual(tag_pages(pages), ["tags/python.html"])
        self.assertEqual(links(pages["tags/python.html"], "posts"), ["hello"])
        self.assertIn("<h1>Python</h1>", pages["tags/python.html"])

    def test_a_tag_with_no_slug_is_ignored(self):
        pages = self.build(post("Hello", tags="Python, ???,"))
        self.assertEqual(tag_pages(pages), ["tags/python.html"])
        self.assertEqual(links(pages["posts/hello.html"], "tags"), ["python"])
