# One server on SQLite. Its settings are the file .env in the volume, which setup writes. See docs/setup.md.
services:
  planfirst:
    build: .
    init: true
    restart: unless-stopped
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - data:/data
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges
      # Commands run in bubblewrap, which makes namespaces and mounts a /proc of its own. The defaults forbid both.
      - seccomp=unconfined
      - apparmor=unconfined
      - label=disable
      - systempaths=unconfined

volumes:
  data:
