import sys
from pathlib import Path

from .posts import PostError
from .site import build

if len(sys.argv) != 3:
    sys.exit("usage: python3 -m blog POSTS SITE")
try:
    build(Path(sys.argv[1]), Path(sys.argv[2]))
except PostError as error:
    sys.exit(f"blog: {error}")
