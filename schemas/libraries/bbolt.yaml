# The embedded database bbolt, which runs one write transaction at a time. Checked against go.etcd.io/bbolt 1.5.
name: bbolt
language: go

waits:
  - name: writer
    symbol: '^go\.etcd\.io/bbolt\.\(\*DB\)\.beginRWTx$'
    reason: lock
    role: queue
    thing: bbolt's one write transaction
    advice: Join concurrent writes with db.Batch, and keep slow work out of db.Update.
    if_stuck: Look for a write transaction that is never ended with Commit or Rollback, or one begun inside another.
  - name: remap
    symbol: '^go\.etcd\.io/bbolt\.\(\*DB\)\.(mmap|beginTx)$'
    reason: lock
    role: queue
    thing: bbolt's memory map, which grows only when no read transaction is open
    setting: InitialMmapSize
    advice: Keep read transactions short, or raise Options.InitialMmapSize above the size of the file.
    if_stuck: Look for a read transaction that is never ended with Rollback, or for a write that begins inside one.
  - name: batch
    symbol: '^go\.etcd\.io/bbolt\.\(\*DB\)\.Batch$'
    reason: channel
    role: call
    thing: a batch of writes to be committed
    setting: MaxBatchDelay
    advice: Lower db.MaxBatchDelay, or use db.Update where writes seldom come together.
  - name: sync
    symbol: '^go\.etcd\.io/bbolt\.fdatasync$'
    reason: syscall
    role: call
    thing: the disk to store a commit

helpers:
  - symbol: '^go\.etcd\.io/bbolt\.\(\*batch\)\.trigger'
