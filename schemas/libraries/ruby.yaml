# Ruby's interpreter. Checked against recordings of version 3.1.
name: Ruby

waits:
  # In a stripped build, only the functions that give the lock up have names.
  - name: GVL
    symbol: '^(gvl_acquire_common|rb_(nogvl|io_wait|thread_io_blocking_region|threadptr_execute_interrupts))$'
    reason: condition, lock
    is_direct: true
    role: queue
    thing: Ruby's global lock
    advice: Run more processes and fewer threads, or move the work that computes to another process.
