# What the conformance suite fails or warns of under protocol 2025-11-25, and why.
server:
  # The server offers tools alone, and does not declare resources.
  - resources-list
  - resources-read-text
  - resources-read-binary
  - resources-templates-read
  - resources-subscribe
  - resources-unsubscribe

  # Nor does it declare prompts, or the completion of their arguments.
  - prompts-list
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-embedded-resource
  - prompts-get-with-image
  - completion-complete

  # Nor logging, which 2026-07-28 deprecates. Logs go to `tracing`.
  - logging-set-level
  - tools-call-with-logging

  # Sampling and elicitation are requests to the client. A standard tool makes none, and under this protocol their
  # answers would need a session.
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums

  # Warnings that the server gave no session id, which is optional. It keeps no session, so that it scales out.
  - server-sse-multiple-streams:server-sse-multiple-streams-session
  - server-sse-polling:server-sse-polling-session
