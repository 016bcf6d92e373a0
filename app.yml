# The GitHub App's manifest, to which setup adds the URLs. docs/security.md says why each permission is needed.
name: planfirst
description: Agrees a plan with you before it writes code, then proves each task with a check.
public: false

default_permissions:
  actions: read
  checks: write
  contents: write
  issues: write
  members: read
  merge_queues: read
  metadata: read
  pull_requests: write
  statuses: read

default_events:
  - check_run
  - check_suite
  - issue_comment
  - issues
  - merge_group
  - pull_request
  - pull_request_review
  - pull_request_review_comment
  - push
  - repository
  - status
