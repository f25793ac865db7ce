# The PostgreSQL server, whose backends are processes that wake each other with signals and semaphores.
# Checked against version 15.
name: PostgreSQL

waits:
  - name: row lock
    symbol: '^(XactLockTableWait|MultiXactIdWait|LockTuple|heap_acquire_tuplock)$'
    role: queue
    thing: a row lock
    advice: >-
      Commit sooner, and never leave a transaction open while its client does other work.
      Set idle_in_transaction_session_timeout.
    if_stuck: Look in pg_stat_activity for a session that is idle in a transaction, and in pg_locks for what it holds.
  - name: table lock
    symbol: '^(LockRelation(Oid|Id)?|LockDatabaseObject|LockSharedObject|VirtualXactLock|pg_advisory_\w+)$'
    role: queue
    thing: a table lock or an advisory lock
    advice: Keep the transaction that takes the lock short. Give schema changes a lock_timeout.
    if_stuck: Look in pg_locks for the session that holds it.
  # Backends that commit together wait for one flush, which serves them all.
  - name: WAL flush
    symbol: '^(XLogFlush|SyncRepWaitForLSN)$'
    role: call
    thing: the write-ahead log to be flushed
  - name: lightweight lock
    symbol: '^LWLockAcquire$'
    role: queue
    thing: a lightweight lock
    advice: Find the lock in pg_stat_activity.wait_event, and run fewer sessions at once.
  - name: client
    symbol: '^secure_read$'
    role: idle
    thing: its client's next command
  - name: sleep
    symbol: '^(pg_sleep|vacuum_delay_point|CheckpointWriteDelay)$'
    role: pause
  # Any other wait for a latch, as in the background processes. None of them serves many clients.
  - name: latch
    symbol: '^PostmasterMain$'
    reason: select
    role: idle
    starts_no_request: true
