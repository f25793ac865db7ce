# Apache HttpClient's blocking client. Checked against recordings of version 5.4.
name: Apache HttpClient
language: java

waits:
  - name: pool
    symbol: '^org\.apache\.hc\.client5\.http\.impl\.classic\.InternalExecRuntime\.acquireEndpoint$'
    reason: condition
    role: queue
    thing: an HTTP connection
    setting: setMaxConnPerRoute
    advice: Raise the connection manager's setMaxConnPerRoute and setMaxConnTotal.
    if_stuck: Look for a response that is never closed or read to its end.
