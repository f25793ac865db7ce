# Apache Commons Pool, on which DBCP's and Jedis's pools are built. Checked against recordings of DBCP 2.12.
name: Commons Pool
language: java

waits:
  - name: pool
    symbol: '^org\.apache\.commons\.pool2\.impl\.Generic(Keyed)?ObjectPool\.borrowObject$'
    reason: condition
    role: queue
    thing: a pooled connection or object
    setting: maxTotal
    advice: Raise the pool's maxTotal, or keep what you borrow for less time.
    if_stuck: Look for a connection or object that is never closed or returned.
