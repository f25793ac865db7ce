# OkHttp's background threads, whose turns are no requests. Checked against recordings of version 4.12.
name: OkHttp
language: java

helpers:
  - symbol: '^(OkHttp (TaskRunner|ConnectionPool)|Okio Watchdog)$'
