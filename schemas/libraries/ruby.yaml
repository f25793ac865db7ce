# Ruby's interpreter. Checked against recordings of version 3.1.
name: Ruby

waits:
  # In a stripped build, only the functions that give the lock up have names.
  - name: GVL
    symbol: '^(gvl_acquire_common|rb_(io_wait|thread_io_blocking_region|threadptr_execute_interrupts))$'
    reason: condition, lock
    role: queue
    thing: &gvl Ruby's global lock
    advice: &advice Run more processes and fewer threads, or move the work that computes to another process.
  # An extension may wait on a condition of its own under rb_nogvl.
  - name: GVL
    symbol: '^rb_native_cond_wait$'
    under: '^rb_nogvl$'
    role: queue
    thing: *gvl
    advice: *advice
