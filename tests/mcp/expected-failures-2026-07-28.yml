# What the conformance suite fails or warns of under protocol 2026-07-28, and why.
server: []
