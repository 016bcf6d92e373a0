from html import escape

from .markup import render


def post_page(post):
    return _page(post.title, f"<time>{post.day}</time>\n{render(post.body)}")


def index_page(posts):
    items = "".join(f'<li><a href="/{post.path}">{escape(post.title)}</a></li>\n' for post in posts)
    return _page("All posts", f"<ul>\n{items}</ul>")


def _page(title, content):
    heading = escape(title)
    return f'<!doctype html>\n<meta charset="utf-8">\n<title>{heading}</title>\n<h1>{heading}</h1>\n{content}\n'
