# The MariaDB server, which has a thread for each connection. Checked against recordings of version 10.11.
name: MariaDB

waits:
  # In a stripped build, InnoDB's functions have no names. A row is locked as it is read. A write may also wait for a flush.
  - name: row lock
    symbol: '^(lock_wait|handler::ha_(index|rnd)_\w+)\b'
    reason: condition
    role: queue
    thing: a row lock
    advice: Commit sooner, and never leave a transaction open while its client does other work.
    if_stuck: Look in information_schema.innodb_trx for the oldest transaction.
  - name: table lock
    symbol: '^(MDL_context::acquire_lock|thr_multi_lock)\b'
    reason: condition
    role: queue
    thing: a table lock or a named lock
    advice: Keep the transaction that takes the lock short. Give schema changes a lock_wait_timeout.
    if_stuck: Look in SHOW PROCESSLIST for the session that holds it.
  - name: client
    symbol: '^my_net_read_packet'
    under: '^do_command\b'
    role: idle
    thing: its client's next command
  - name: sleep
    symbol: '^Item_func_sleep::'
    role: pause
  - name: background thread
    symbol: '^tpool::thread_pool_generic::get_task\b'
    role: idle
    starts_no_request: true
