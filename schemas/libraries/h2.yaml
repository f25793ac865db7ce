# The H2 database, where it runs inside the program. Checked against recordings of version 2.3.
name: H2
language: java

waits:
  - name: row lock
    symbol: '^org\.h2\.mvstore\.tx\.Transaction\.waitFor$'
    role: queue
    thing: a row lock
    advice: Commit sooner, and do no other slow work while a transaction is open.
