# SQLite, which sleeps and tries again while another connection has the database locked.
# Checked against recordings of version 3.40.
name: SQLite

waits:
  - name: busy
    symbol: '^sqlite(3InvokeBusyHandler|DefaultBusyCallback)$'
    role: queue
    thing: SQLite's lock on the database
    advice: Commit sooner, and do no other slow work while a write transaction is open.
