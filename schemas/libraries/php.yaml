# PHP-FPM, whose workers are processes that run one script at a time. Checked against recordings of version 8.2.
name: PHP

jobs:
  - name: PHP request
    program: '^php[\d.]*-fpm'
    symbol: '^php_(execute_script|request_shutdown)$'
    setting: pm.max_children
