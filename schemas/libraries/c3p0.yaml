# c3p0's pool of database connections. Checked against recordings of version 0.10.
name: c3p0
language: java

waits:
  - name: pool
    symbol: '^com\.mchange\.v2\.resourcepool\.BasicResourcePool\.awaitAvailable$'
    role: queue
    thing: a database connection
    setting: maxPoolSize
    advice: Raise c3p0's maxPoolSize, or keep each connection for less time.
    if_stuck: Look for a Connection that is never closed.
