import unittest

from blog.markup import render


class CodeSpansTest(unittest.TestCase):
    def assert_renders(self, text, html):
        self.assertEqual(render(text), f"<p>{html}</p>")

    def test_asterisks_stay_in_code(self):
        self.assert_renders("`f(*args, **kwargs)` or `a * b`", "<code>f(*args, **kwargs)</code> or <code>a * b</code>")

    def test_code_holds_no_link(self):
        self.assert_renders("`handlers[name](event)`", "<code>handlers[name](event)</code>")

    def test_html_in_code_is_escaped_once(self):
        self.assert_renders(r"`*a < \1 && *b`", r"<code>*a &lt; \1 &amp;&amp; *b</code>")

    def test_markup_can_surround_code(self):
        self.assert_renders("**never call `exit` here**", "<strong>never call <code>exit</code> here</strong>")
        self.assert_renders("*mind the `*` here*", "<em>mind the <code>*</code> here</em>")
        self.assert_renders("[the `a[0]` case](/os)", '<a href="/os">the <code>a[0]</code> case</a>')

    def test_many_spans_keep_their_places(self):
        self.assert_renders(
            " ".join(f"{n} `*{n}*`" for n in range(12)),
            " ".join(f"{n} <code>*{n}*</code>" for n in range(12)),
        )
