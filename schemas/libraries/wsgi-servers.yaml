# Servers that are written in Python, whose functions most recordings do not show. Their workers wait for work in select(),
# in epoll or at a lock. So a wait on one socket, or a sleep, is part of a request.
# Checked against recordings of gunicorn 20.1 and waitress 2.1.
name: WSGI servers

jobs:
  - name: gunicorn request
    program: '^gunicorn'
    symbol: &blocking_call '^(__GI_)?(__libc_|_+)?(recv(from)?|poll|connect|clock_nanosleep)\b'
    setting: --workers or --threads
  - name: waitress request
    program: '^waitress'
    symbol: *blocking_call
    setting: --threads
