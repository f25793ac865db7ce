# Tokio, checked against 1.55. Its locks, channels and timers are primitives, and need no rules.
name: tokio
language: rust

waits:
  - {name: signal, symbol: '^<?tokio::signal::', role: idle}

# With its feature `tracing`, Tokio keeps a span for the whole life of each task, timer and lock. ractor does so for each actor.
connections:
  - symbol: '^(runtime\.(spawn|resource(\.async_op(\.poll)?)?)|Actor)$'
