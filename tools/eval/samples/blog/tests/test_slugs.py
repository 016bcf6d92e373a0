import unittest

from blog.slugs import slugify

PUBLISHED = {
    "Hello, world": "hello-world",
    "Café culture in 2024": "cafe-culture-in-2024",
    "Why snake_case?": "why-snake-case",
    "Don’t panic": "dont-panic",
    "A walk down Hauptstraße": "a-walk-down-hauptstrae",
    "Smørrebrød for two": "smrrebrd-for-two",
}


class SlugsTest(unittest.TestCase):
    def test_published_titles(self):
        self.assertEqual({title: slugify(title) for title in PUBLISHED}, PUBLISHED)
