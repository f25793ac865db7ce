# The Apache HTTP Server, with the prefork and event modules. Checked against recordings of version 2.4.
name: Apache httpd

waits:
  - name: next connection
    symbol: '^ap_queue_pop_something$'
    role: idle
  - name: next request
    symbol: '^ap_read_request$'
    role: idle
  - name: supervisor
    symbol: '^ap_wait_or_timeout$'
    role: idle
    starts_no_request: true

# mod_php and mod_proxy have such large frames that a stack often ends before it reaches the server's own.
jobs:
  - name: httpd request
    program: '^(/usr/sbin/)?(apach|httpd)'
    symbol: '^(ap_(run_handler|process_(async_)?request|lingering_close|proxy_\w+|rgetline_core)|php_execute_script)$'
    setting: MaxRequestWorkers
