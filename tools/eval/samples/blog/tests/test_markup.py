import unittest

from blog.markup import render


class MarkupTest(unittest.TestCase):
    def test_blank_lines_part_paragraphs(self):
        self.assertEqual(render("One\nline.\n\nTwo."), "<p>One line.</p>\n<p>Two.</p>")

    def test_inline_markup(self):
        self.assertEqual(
            render("*a* **b** `c` [d](/e)"),
            '<p><em>a</em> <strong>b</strong> <code>c</code> <a href="/e">d</a></p>',
        )

    def test_html_is_text(self):
        self.assertEqual(render("1 < 2 & 3"), "<p>1 &lt; 2 &amp; 3</p>")
