from blog.slugs import slugify

from .case import SiteCase, post


class CyrillicSlugsTest(SiteCase):
    def assert_slugs(self, slugs):
        self.assertEqual({title: slugify(title) for title in slugs}, slugs)

    def test_cyrillic_letters_stay_as_they_are(self):
        self.assert_slugs({"Привет, мир": "привет-мир", "Мой Python 3": "мой-python-3", "Ёлка и ёж": "ёлка-и-ёж"})

    def test_other_titles_keep_their_urls(self):
        self.assert_slugs(
            {
                "Łódź by night": "odz-by-night",
                "Rust—a diary": "rusta-diary",
                "The λ calculus": "the-calculus",
                "The ﬁrst m² in 東京": "the-first-m2-in",
                "__init__ explained": "init-explained",
                "Acme™ tools": "acmetm-tools",
            }
        )

    def test_two_russian_posts_get_a_page_each(self):
        pages = self.build(post("Привет"), post("Пока"))
        self.assertLessEqual({"posts/привет.html", "posts/пока.html"}, set(pages))
