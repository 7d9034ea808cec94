# The GitHub App's manifest. The set-up page adds this instance's URLs and posts it to GitHub.
name: tracebridge
description: Finds the issue that a commit or pull request belongs to, in any mix of languages.
public: false

default_permissions:
  metadata: read # renames, transfers and who may write
  contents: read # commits, diffs and .github/tracebridge.yml
  issues: read # the candidates
  pull_requests: write # the one comment, and the link that a person accepts
  checks: write # the check run
  merge_queues: read # so that a required check also answers a merge queue

default_events:
  - issues
  - issue_comment
  - pull_request
  - push
  - repository
  - merge_group
