# uWSGI. A worker waits in epoll, but serves one request at a time. Checked against recordings of version 2.0.
name: uWSGI

waits:
  - name: next request
    symbol: '^wsgi_req_accept$'
    role: idle
  - name: master
    symbol: '^master_loop$'
    role: idle
    starts_no_request: true

jobs:
  - name: uWSGI request
    symbol: '^(wsgi_req_recv|uwsgi_request_wsgi)$'
    setting: --processes or --threads
