from blog.posts import PostError

from .case import SiteCase, post


class SiteTest(SiteCase):
    def test_each_published_post_gets_a_page(self):
        pages = self.build(post("Hello, world"), post("Later", draft="yes"))
        self.assertEqual([path for path in pages if path.startswith("posts/")], ["posts/hello-world.html"])
        self.assertIn("<p>Some text.</p>", pages["posts/hello-world.html"])

    def test_the_index_has_the_newest_first(self):
        index = self.build(post("Old", "2024-01-01"), post("New & shiny", "2025-01-01"))["index.html"]
        self.assertLess(index.index("New &amp; shiny"), index.index("Old"))

    def test_two_posts_cannot_share_a_page(self):
        self.assertRaises(PostError, self.build, post("Hello"), post("hello!"))

    def test_a_post_needs_a_date(self):
        self.assertRaises(PostError, self.build, post("Hello", "yesterday"))
