# Guava's rate limiter, which sleeps until a permit is due. Checked against recordings of version 33.3.
name: Guava
language: java

waits:
  - name: rate limit
    symbol: '^com\.google\.common\.util\.concurrent\.RateLimiter\.(try)?[aA]cquire$'
    reason: timer
    role: queue
    thing: a rate limiter
    advice: Raise the limiter's rate, or call tryAcquire and turn the excess away.
