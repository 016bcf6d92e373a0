from .pages import index_page, post_page
from .posts import PostError, read_post


def build(source, target):
    posts = [read_post(file) for file in sorted(source.glob("*.md"))]
    published = sorted((post for post in posts if not post.draft), key=lambda post: post.day, reverse=True)

    pages = {"index.html": index_page(published)}
    for post in published:
        if post.path in pages:
            raise PostError(f"two posts would be written to {post.path}")
        pages[post.path] = post_page(post)

    for path, html in pages.items():
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        (target / path).write_text(html, encoding="utf-8")
