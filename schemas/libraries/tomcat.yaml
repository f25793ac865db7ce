# Apache Tomcat, and its pool of database connections. Checked against recordings of version 10.1.
name: Tomcat
language: java

waits:
  - name: next request
    symbol: '^org\.apache\.tomcat\.util\.threads\.(ThreadPoolExecutor\.getTask|TaskQueue\.(take|poll))$'
    role: idle
  - name: until shutdown
    symbol: '^org\.apache\.catalina\.core\.StandardServer\.await$'
    role: idle
    starts_no_request: true
  - name: connection limit
    symbol: '^org\.apache\.tomcat\.util\.threads\.LimitLatch\.countUpOrAwait$'
    role: queue
    thing: a free place among Tomcat's connections
    setting: maxConnections
    advice: Raise the connector's maxConnections, or close idle connections sooner with keepAliveTimeout.
  - name: pool
    symbol: '^org\.apache\.tomcat\.jdbc\.pool\.FairBlockingQueue\.poll$'
    role: queue
    thing: a database connection
    setting: maxActive
    advice: Raise the data source's maxActive, or make the query quicker.

handlers:
  - symbol: '^org\.apache\.catalina\.core\.ApplicationFilterChain\.(internalDoFilter|doFilter)$'
