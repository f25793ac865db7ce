# The JDK's HTTP server and client. Checked against JDK 11, 17, 21 and 25.
name: JDK HTTP
language: java

waits:
  - name: request's head
    symbol: '^sun\.net\.httpserver\.Request\.(readLine|headers)$'
    reason: network
    role: idle
  - name: upstream
    symbol: '^(jdk\.internal\.net\.http\.HttpClientImpl\.send|sun\.net\.www\.http\.HttpClient\.parseHTTP)$'
    reason: network,join,condition
    role: call
    thing: an HTTP upstream's response

helpers:
  - symbol: '^(HttpClient-\d+-|(idle|req-rsp)-timeout-task$|server-timer)'

handlers:
  - symbol: '^com\.sun\.net\.httpserver\.Filter\$Chain\.doFilter$'
