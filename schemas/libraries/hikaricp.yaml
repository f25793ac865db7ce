# HikariCP's pool of database connections, and the JDBC drivers behind it. Checked against recordings of version 6.3.
name: HikariCP
language: java

waits:
  - name: pool
    symbol: '^com\.zaxxer\.hikari\.util\.ConcurrentBag\.borrow$'
    role: queue
    thing: a database connection
    setting: maximumPoolSize
    advice: Raise HikariCP's maximumPoolSize, or keep each connection for less time.
    if_stuck: Look for a Connection that is never closed. HikariCP's leakDetectionThreshold names it.
  - name: query
    symbol: '^(org\.(postgresql|mariadb|h2)|com\.(mysql|microsoft\.sqlserver)|oracle)\.'
    reason: network
    role: call
    thing: the database's answer

helpers:
  - symbol: '[ :](housekeeper|connection[ -](adder|closer))$'
