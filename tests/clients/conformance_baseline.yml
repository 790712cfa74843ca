# The checks of the official suite that cannot apply to settled. The suite fails on an entry that
# passes, so this list cannot go stale.
server:
  # settled has no prompts.
  - caching:sep-2549-prompts-list-caching-hints
  # These call test tools of the suite's own example server.
  - server-stateless:sep-2575-server-rejects-undeclared-capability
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  - server-stateless:sep-2575-server-no-log-without-loglevel
