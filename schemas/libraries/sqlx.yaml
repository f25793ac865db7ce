# sqlx is a SQL client with a pool of connections. Checked against 0.8, on PostgreSQL.
name: sqlx
language: rust

# With line tables alone, an inlined function has no path in its name, so some rules have a twin by file.
waits:
  - name: pool
    symbol: '^<?sqlx_core::pool::inner::PoolInner<.*::acquire(_permit)?::'
    reason: semaphore
    role: queue
    thing: a database connection
    setting: max_connections
    advice: &pool_advice Raise PoolOptions::max_connections, or hold each connection for less time.
    if_stuck: &pool_if_stuck Look for a task that asks the pool for a connection while it holds another one or a transaction.
  - name: pool
    file: '/sqlx-core(-\d[^/]*)?/src/pool/inner\.rs$'
    reason: semaphore
    role: queue
    thing: a database connection
    setting: max_connections
    advice: *pool_advice
    if_stuck: *pool_if_stuck
  - name: notification
    symbol: &socket '^<?sqlx_core::net::socket::'
    under: '^<?sqlx_postgres::listener::PgListener>?::(try_)?recv::'
    role: idle
  - name: connect
    symbol: *socket
    under: '^<?sqlx_core::pool::inner::PoolInner<.*::connect::'
    role: call
    thing: a new database connection
    setting: min_connections
    advice: Keep connections open with PoolOptions::min_connections.
  - name: query
    symbol: *socket
    role: call
    thing: the database
  - name: query
    file: '/sqlx-core(-\d[^/]*)?/src/net/socket/\w+\.rs$'
    role: call
    thing: the database

# The task that checks a connection and returns it to the pool, and the pool's maintenance.
helpers:
  - {file: '/sqlx-core(-\d[^/]*)?/src/pool/'}
