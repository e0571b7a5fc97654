# What the conformance suite fails or warns of under protocol 2025-11-25, and why.
# The suite speaks HTTP alone, where we keep no session, so that any replica can answer any request. On stdio these
# features work, and proxy.test.mjs and differential.test.mjs test them.
server:
  # Updates of a resource would need a stream that outlives the request.
  - resources-subscribe
  - resources-unsubscribe

  # The client's answer to a question comes in another request, which nothing ties to the call.
  - tools-call-sampling
  - tools-call-elicitation
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums

  # Warnings that the server gave no session id, which is optional.
  - server-sse-multiple-streams:server-sse-multiple-streams-session
  - server-sse-polling:server-sse-polling-session
