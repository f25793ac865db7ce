# How frames are classified and stacks are blamed.
#
# Each list is tried in order, and the first rule that matches wins. A rule matches when all of its
# PCRE2 patterns do, on `symbol`, `file` and `module`. What is unknown is matched as empty text.
# A config's `frames` are tried before the list of that name here.

# Gives `kind`, and for app `owner`.
frames:
  - {address: kernel, kind: kernel}

  # Without a symbol, only the module can tell.
  - {symbol: '^$', module: '(^|/)lib(je|mi|tc)malloc[^/]*$', kind: allocator}
  - symbol: '^$'
    module: '(^|/)(lib(c|m|pthread|gcc_s)(-[\d.]+)?\.so[.\d]*|ld-(linux|musl)[^/]*)$'
    kind: libc
  - {symbol: '^$', kind: unknown}

  # #[global_allocator] puts these shims in one's own source.
  - symbol: '(^|::)__(rust_(alloc|dealloc|realloc|alloc_zeroed)$|rdl_|rg_)|GlobalAlloc'
    kind: allocator

  # By source path. A path outranks a name: drop_in_place<Mine> may be one's own code.
  - file: '(^|/)(tikv-)?(lib)?(je|mi)malloc(ator)?(-sys)?(-[\da-f][^/]*)?/'
    kind: allocator
  - {file: '(^|/)malloc/(mallocng/|oldmalloc/)?[^/]+\.[ch]$', kind: allocator}
  - {file: '(^|/)(glibc|musl|libgcc|compiler[-_]builtins)(-\d[^/]*)?/', kind: libc}
  # Debian's glibc has relative paths, such as ./nptl/./nptl/pthread_create.c.
  - file: >-
      (?x) (^|/)sysdeps/ | ^(\./)?
      (csu|debug|dirent|elf|inet|io|libio|math|misc|nptl|nss|posix|resolv|rt|setjmp|signal|socket
       |stdio-common|stdlib|string|time) / (\.\.?/.*|[^/]+) \.[chS]$
    kind: libc

  - file: &std '^library/|/rustc/|/rustlib/src/rust/library/|/rust/deps/'
    symbol: '::sleep(_until)?$'
    owner: std
  - {file: '(^|/)library/\w+/src/alloc\.rs$', kind: allocator}
  - file: >-
      (?x) (^|/)library/(std|core)/src/(.*/)? (panic|panicking|rt|thread|thread_local|backtrace)
      (\.rs$|/)
    kind: runtime
  - {file: *std, owner: std}

  - file: >-
      (?x) (/registry/src/[^/]+/|/git/checkouts/.*/|(^|/)vendor/|^(?=[\w-]+-\d))
      (tokio|tokio-util|tokio-stream|mio)(-\d+\.[^/]*)?/src/ | /git/checkouts/mio-[\da-f]+/
    kind: runtime
  - {file: &dial9_file '(^|/)dial9(-[^/]*)?/src/', kind: runtime}
  - file: '/registry/src/|/git/checkouts/|(^|(?<!src)/)vendor/|^[\w-]+-\d+\.\d+\.\d+[^/]*/'
    owner: dependency
  - {file: '\.rs$', owner: own}

  # By name.
  - symbol: >-
      (?x) ^ (__GI_)? (__libc_|__)?
      ( (malloc|free|cfree|calloc|realloc|reallocarray|memalign|posix_memalign|aligned_alloc|valloc
         |pvalloc|malloc_\w+|_int_(malloc|free|realloc|memalign)\w*|_mid_memalign|sysmalloc\w*|systrim
         |unlink_chunk|munmap_chunk|mremap_chunk|tcache_\w+|arena_get\w*|new_heap|grow_heap|heap_trim
         |alloc_new_heap|alloc_slot|alloc_meta|alloc_group|free_group|nontrivial_free|try_avail|enframe)
        (\.\w+)* $
      | (je_|_rjem_|mi_|_mi_) [^:]* $ )
    kind: allocator
  - {symbol: '^(?!.*::)', file: '\.(c|h|cc|cpp|S|s)$', owner: dependency}
  - {symbol: '^(?!.*::)', kind: libc}
  # The leading crate decides, never one inside generics. For <T as Trait> it is the trait's.
  - {symbol: '^([<&*]|mut |const |dyn )*([^:<]+ as )?(std|core|alloc)::', owner: std}
  - symbol: '^([<&*]|mut |const |dyn )*([^:<]+ as )?(tokio(_util|_stream)?|mio|dial9(_\w+)?)::'
    kind: runtime
  - {symbol: '', owner: dependency}

# Gives `language`.
languages:
  - {file: '\.rs$', name: rust}
  - {file: '\.[ch]$', name: c}
  - {file: '\.(cc|cpp|cxx|hpp)$', name: c++}

# The kernel's entry to a system call. The group is its name.
syscalls:
  - {symbol: '^__(?:x64|ia32|arm64|riscv|s390x|se|do)_sys_(\w+)'}

# libc's wrappers, which name the system call when the kernel's frames do not.
wrappers:
  - {symbol: '^(__GI_)?_*(lll_lock_wait|futex_|pthread_cond_|timedwait)', name: futex}
  - symbol: >-
      (?x) ^ (?:__GI_)? (?:__libc_|_+)?
      (p?readv?|p?writev?|recv(?:from|msg|mmsg)?|send(?:to|msg|mmsg|file)?|open(?:at)?|close|socket
       |connect|accept4?|bind|listen|epoll_(?:p?wait|ctl)|p?poll|p?select|(?:clock_)?nanosleep
       |f(?:data)?sync|flock|fcntl|ioctl|[fl]?stat(?:at|x)?|getdents|mkdir|rename|unlink|ftruncate
       |mmap|munmap|mprotect|madvise|mremap|brk|wait(?:4|pid|id)|clone3?|v?fork|getrandom
       |sched_yield)
      (?:64)? (?:_nocancel)? (?:@.*)? $

# The scheduler's and the wait primitives' own frames, which say nothing about the cause.
plumbing:
  - symbol: >-
      (?x) ^ _* ( (io_)?schedule\w* | context_switch | finish_task_switch | switch_to\w*
      | (do_)?wait_for_(common|completion)\w* | wait_rcu_gp | wait_woken | futex_wait_queue\w*
      | futex_do_wait | (?<=__)futex_wait | perf_(sw|trace|event)\w* | bpf_\w+ ) (\.\w+)* $

# The way into the kernel. It is left out of `kernel_path`.
entry:
  - {symbol: '^_*(entry_SYSCALL|do_syscall|x64_sys_call|invoke_syscall|(do_)?el0|asm_|ksys_|sys_)'}

# A blocker that is one of these means that the kernel took the CPU away.
preemption:
  - symbol: >-
      (?x) exit_to_user_?mode | ^do_notify_resume | ^_*cond_resched | ^preempt_schedule
      | irqentry_exit | sysvec_ | _interrupt$ | ^(arm64_preempt|_*el[01]\w*_irq)

page_fault:
  - {symbol: '^(asm_)?(exc_|do_)?page_fault|^handle_mm_fault|^do_mem_abort'}

# The recorder's own work. Its wrappers that only pass a poll, wake or spawn through do not count.
recorder:
  - symbol: '^(?!.*(>::poll|::wake(_by_ref)?|::spawn\w*|::block_on\w*)(::\{\{closure\}\})*$)'
    file: *dial9_file
  - symbol: '^(?=<*dial9(_\w+)?::)(?!.*(>::poll|::wake(_by_ref)?|::spawn\w*|::block_on\w*)(::\{\{closure\}\})*$)'

# Where a task's own stack ends. Code beyond it, such as a main() in block_on, is not to blame.
task_root:
  - {symbol: '^<?tokio::runtime::task::(core::Core|harness::|raw::).*poll'}
