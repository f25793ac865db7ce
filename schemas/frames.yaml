# How frames are classified and stacks are blamed.
#
# Each list is tried in order, and the first rule that matches wins. A rule matches when all of its
# conditions do. `symbol`, `file` and `module` are PCRE2 patterns, and what is unknown is matched as
# empty text. `language`, `flag` and `format` are plain names.
# A config's `frames` are tried before the list of that name here.
#
# Two kinds of code wrongly count as one's own: Haskell packages in an eventlog, and the static functions of
# OCaml's runtime in files such as custom.c.

# Gives `kind`, and for app `owner`.
frames:
  - {address: kernel, kind: kernel}
  - {module: '^\[(kernel|guest\.kernel)|(^|/)vmlinu[xz][^/]*$|\.ko(\.\w+)?$', kind: kernel}
  - {symbol: '^$', module: '^$', kind: unknown}

  - {language: python, file: '/(site|dist)-packages/', owner: dependency}
  - language: python
    file: >-
      (?x) ^<frozen\ (importlib|runpy)
      | /python[\d.]+t?/(runpy|threading|asyncio/(base_events|events|runners))\.py$
    kind: runtime
  - {language: python, file: '^<frozen |/lib(64)?/python[\d.]+t?/', owner: std}
  - {language: python, owner: own}

  # Haskell is named Module.name, or in a symbol table package_Module_name_info.
  - language: haskell
    symbol: '^(stg_|(MAIN|GC|SYSTEM|IDLE|PROFILING)\.|Cmm\$|GHC\.(Internal\.)?(TopHandler|Event)\.)'
    kind: runtime
  - {language: haskell, file: '(^|/)libraries/', owner: std}
  - language: haskell
    file: '^$'
    symbol: '^(GHC|Control|Data|Foreign|Numeric|System|Text)\.|^(base|ghczm[a-z]+)_'
    owner: std
  - {language: haskell, symbol: '^[^\W_]+zm\d+zi', owner: dependency}
  - {language: haskell, symbol: '.', owner: own}

  # Go is named import/path.name. A module's name needs no dot, so the standard library is listed.
  - {language: go, symbol: '^runtime\.(mallocgc\w*|newobject|newarray|makeslice|growslice)$', kind: allocator}
  - {language: go, symbol: '^(internal/)?runtime[./]|^[^.]*$', kind: runtime}
  - language: go
    symbol: >-
      (?x) ^ ( archive|bufio|bytes|cmp|compress|container|context|crypto|database|debug|embed|encoding|errors|expvar
      |flag|fmt|go|hash|html|image|index|internal|io|iter|log|maps|math|mime|net|os|path|plugin|reflect|regexp|slices
      |sort|strconv|strings|structs|sync|syscall|testing|text|time|unicode|unique|vendor|weak ) (/|\.(?![\w.-]+/))
    owner: std
  - {language: go, file: '@v\d[^/]*/|(^|/)vendor/', owner: dependency}
  - {language: go, owner: own}

  # Java is named package.Class.method. The frame in brackets is what a thread waits for.
  - {language: java, symbol: '^\[', kind: runtime}
  - language: java
    symbol: '^(javax\.(servlet|ws|persistence|websocket)|com\.sun\.(jersey|mail|xml\.bind))\.'
    owner: dependency
  - {language: java, symbol: '^(javax?|jdk|sun|com\.sun|kotlin|scala|clojure|groovy)\.', owner: std}
  - language: java
    symbol: >-
      (?x) ^ ( jakarta|kotlinx|reactor|akka|okhttp3|okio|retrofit2|feign|oracle|redis\.clients|ch\.qos|software\.amazon
      | org\.(apache|eclipse|springframework|hibernate|jboss|glassfish|xnio|postgresql|mariadb|h2|sqlite|jooq|slf4j|junit
              |bouncycastle|bson|codehaus|mybatis|redisson|quartz|yaml|gradle|elasticsearch|opensearch|aspectj)
      | io\.(netty|grpc|vertx|quarkus|micronaut|helidon|undertow|dropwizard|javalin|ktor|lettuce|micrometer|opentelemetry
             |prometheus|reactivex|r2dbc|agroal|smallrye)
      | com\.(mchange|zaxxer|mysql|google|fasterxml|mongodb|amazonaws|azure|rabbitmq|datastax|hazelcast|lmax|squareup|netflix
              |microsoft\.sqlserver|github\.benmanes) | net\.bytebuddy|one\.profiler ) \.
    owner: dependency
  - {language: java, owner: own}

  - {language: ocaml, symbol: '^(caml)?(Stdlib|Camlinternal|Std_exit)', owner: std}
  - {language: ocaml, file: '(^|/)[._]opam/', owner: dependency}
  - {language: ocaml, symbol: '^caml_', kind: runtime}
  - {language: ocaml, symbol: '.', owner: own}

  # Node's perf map has entries such as JS:*name /path/file.js:1:15.
  - {flag: jit, symbol: '^\w+:.* node:\S+$', owner: std}
  - {flag: jit, symbol: '^\w+:.* (file://)?/(?!(.*/)?node_modules/).*\.[cm]?[jt]s(:\d+)+$', owner: own}

  # #[global_allocator] puts these shims in one's own source.
  - symbol: '(^|::)__(rust_(alloc|dealloc|realloc|alloc_zeroed)$|rdl_|rg_)|GlobalAlloc'
    kind: allocator

  # By source path. A path outranks a name: drop_in_place<Mine> may be one's own code.
  - file: '(^|/)(tikv-)?(lib)?(je|mi)malloc(ator)?(-sys)?(-[\da-f][^/]*)?/'
    kind: allocator
  - {file: '(^|/)malloc/(mallocng/|oldmalloc/)?[^/]+\.[ch]$', kind: allocator}
  - {file: '(^|/)(glibc|musl|libgcc|compiler[-_]builtins)(-\d[^/]*)?/', kind: libc}
  # Debian's glibc has relative paths, such as ./nptl/./nptl/pthread_create.c.
  - module: '^$'
    file: >-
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
  - {file: '/build/[^/]+/out/[^/]+\.rs$', owner: dependency}  # what a build script generates, such as a gRPC client
  - {file: '\.rs$', owner: own}

  # By name.
  - symbol: >-
      (?x) ^ (__GI_)? (__libc_|__)?
      ( (malloc|free|cfree|calloc|realloc|reallocarray|memalign|posix_memalign|aligned_alloc|valloc
         |pvalloc|malloc_\w+|_int_(malloc|free|realloc|memalign)\w*|_mid_memalign|sysmalloc\w*|systrim
         |unlink_chunk|munmap_chunk|mremap_chunk|tcache_\w+|arena_get\w*|new_heap|grow_heap|heap_trim
         |alloc_new_heap|alloc_slot|alloc_meta|alloc_group|free_group|nontrivial_free|try_avail|enframe)
        (\.\w+)* $
      | (je_|_rjem_|mi_|_mi_) [^:]* $ | operator\ (new|delete) )
    kind: allocator

  # dial9 names no modules, and the only C that a Rust program has without source lines is libc.
  - {format: dial9, module: '^$', symbol: '^(?!.*::)', file: '\.(c|h|cc|cpp|S|s)$', owner: dependency}
  - {format: dial9, module: '^$', symbol: '^(?!.*::)', kind: libc}

  # By module.
  - {module: '(^|/)lib(je|mi|tc)malloc[^/]*$', kind: allocator}
  - module: >-
      (?x) (^|/) ( (lib(c|m|dl|rt|pthread|resolv|gcc_s)|ld)(-[\d.]+)?\.so[.\d]* | ld-(linux|musl)[^/]*
      | \[(vdso|vsyscall)\] ) $
    kind: libc
  - {module: '(^|/)lib(stdc\+\+|c\+\+(abi)?)\.so|/lib-dynload/', owner: std}
  - {module: '(^|/)((lib)?python[\d.]*[dmt]*(\.so[.\d]*)?|lib(HSrts|asmrun|jvm)[^/]*)$', kind: runtime}
  - {module: '/bin/node(js)?$|(^|/)libnode\.so', kind: runtime}
  - {flag: python_runtime, kind: runtime}
  - {flag: truncated, kind: unknown}
  - {symbol: '^\[syscall\]$', kind: kernel}
  - {symbol: '^(\[.*\])?$', kind: unknown}

  # Runtimes that are linked into the program: CPython's, OCaml's, GHC's and Go's.
  - symbol: >-
      (?x) ^ ( _?Py(?!Init_)[A-Z_] | pymain_ | caml_ | (mark|sweep)_slice | do_compaction
      | stg_ | rts_[a-z]+[A-Z] | hs_(main|init|exit) | Stg(Run|Return) | GarbageCollect | evacuate1?$
      | scavenge_ | scheduleWaitThread | runtime\.[a-z] )
    kind: runtime
  - file: >-
      (?x) ^rts/ | (^|/)ocaml[^/]*/runtime/
      | ^(\w+_nat|(major|minor)_gc|gc_ctrl|freelist|globroots|memprof|finalise|startup_aux)\.c$
    kind: runtime
  # libc, where it is linked in or has no module. A program may have a read() of its own.
  - {symbol: '^(__libc_|__GI_|_dl_|_IO_|_Unwind_|__cxa_|_(start|init|fini)$|__(mem|str)\w+_(sse|avx|evex))|@plt$', kind: libc}
  - {symbol: '^(_+(lll_|futex_|pthread_|new_sem_)|pthread_(mutex|cond|rwlock|barrier|join))', kind: libc}
  - module: '^$'
    file: '^$'
    symbol: &libc_name >-
      (?x) ^ _* ( pthread_\w+ | start_thread | clone3? | syscall | exit | mem(cpy|move|set|cmp|chr)
      | str(n?(len|cmp|cpy|dup)|r?chr(nul)?|str|tol) | v?(f|sn?)?printf | f?puts | f(open|close|read|write|flush)
      | read | write | open(64)? | close | mmap(64)? | munmap | mprotect | s?brk | getenv | qsort ) $
    kind: libc
  - {flag: linked_library, symbol: *libc_name, kind: libc}

  - {file: '/include/c\+\+/', owner: std}
  # perf gives a header's name without its folder, and an inlined function's without its namespace.
  - file: >-
      (?x) ^ ( (gthr(-default|-posix)? | invoke | std_(thread|mutex|function) | stl_\w+ | unique_(lock|ptr) | shared_ptr\w*
      | atomic_(base|futex) | this_thread_sleep | alloc_traits | new_allocator | basic_string | hashtable_policy)\.h
      | (shared_)?mutex | condition_variable | future | functional | thread ) $
    owner: std
  - {symbol: '^([\w:*&]+ )*(std|__gnu_cxx|__cxxabiv1)::', owner: std}
  # The leading crate decides, never one inside generics. For <T as Trait> it is the trait's.
  - {symbol: '^([<&*]|mut |const |dyn )*([^:<]+ as )?(std|core|alloc)::', owner: std}
  - symbol: '^([<&*]|mut |const |dyn )*([^:<]+ as )?(tokio(_util|_stream)?|mio|dial9(_\w+)?)::'
    kind: runtime

  # What is left is the program's own if it is in its executable, or was built with it.
  - {format: dial9, module: '^$', owner: dependency}
  - {flag: linked_library, owner: dependency}
  - file: '^/usr/(local/)?include/|(^|/)((third|3rd)[-_]?party|_deps|\.conan2?|vcpkg_installed|vcpkg/buildtrees)/'
    owner: dependency
  - {module: '^/(usr|lib(32|64)?|opt|nix/store)/.*\.so[.\d]*$|/(site|dist)-packages/', owner: dependency}
  - {file: '.', owner: own}
  - {flag: jit, owner: dependency}
  - {module: '\.so[.\d]*$', owner: dependency}
  - {module: '^[^[]', owner: own}
  - {symbol: '^main$', owner: own}
  - {symbol: '::', owner: dependency}
  - {symbol: '', kind: unknown}

# Gives `language`, where the recorder does not. It is tried before `frames`.
languages:
  - {file: '\.rs$', name: rust}
  - {file: '\.(cc|cpp|cxx|hh|hpp|tcc)$|/include/c\+\+/', name: c++}
  - {file: '\.h$', symbol: '::', name: c++}
  - {file: '\.[ch]$', name: c}
  - {format: dial9, symbol: '::', name: rust}
  - {format: dial9, module: '^$'}
  - {file: '\.py$', name: python}
  - {file: '\.(l?hs|hsc)$', name: haskell}
  - {file: '\.ml[ily]?$', name: ocaml}
  - {symbol: '^caml[A-Z]', name: ocaml}
  - {symbol: '^([a-z][^\W_]*_)?[A-Z][^\W_]*_[^\W_]+_(con_)?info$', name: haskell}
  - {symbol: '::h[\da-f]{16}$|^<.* as .*>::|\{\{closure\}\}|^(core|alloc)::', name: rust}
  - {symbol: '::.*\)( const)?$|^(std::__|__gnu_cxx::)', name: c++}
  - {module: '(^|/)lib(stdc|c)\+\+', name: c++}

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

# What a waiting task waits for: the rule of the frame nearest the leaf that has one. Tokio's locks and bounded
# channels are built on one semaphore, so its own frames have no rule.
waits:
  - {symbol: '^<?tokio::sync::(mutex|rwlock|once_cell)::', name: lock}
  - {symbol: '^<?tokio::sync::semaphore::', name: semaphore}
  - {symbol: '^<?tokio::sync::(mpsc|oneshot|broadcast)::', name: channel}
  - {symbol: '^<?tokio::sync::(notify|watch|barrier)::', name: condition}
  - {symbol: '^<?tokio::(runtime::task::join|task::join_set|fs)::', name: join}
  - {symbol: '^<?tokio::time::(sleep|interval)::', name: timer}
  - {symbol: '^<?tokio::(runtime::io|io::poll_evented|net)::', name: network}
  # With line tables alone, an inlined function has no path in its name.
  - {file: '/tokio[^/]*/src/sync/(mutex|rwlock|once_cell)\.rs$', name: lock}
  - {file: '/tokio[^/]*/src/sync/semaphore\.rs$', name: semaphore}
  - {file: '/tokio[^/]*/src/sync/(mpsc/\w+|oneshot|broadcast)\.rs$', name: channel}
  - {file: '/tokio[^/]*/src/sync/(notify|watch|barrier)\.rs$', name: condition}
  # Go's select has no rule, so that a pool or a semaphore that is built on one gets its own.
  - {language: go, symbol: '^runtime\.(gc[A-Z]|GC$|mallocgc)', name: gc}
  - {language: go, symbol: '^(internal/)?sync\.\(\*(RW)?Mutex\)\.R?[Ll]ock|^internal/poll\.\(\*fdMutex\)', name: lock}
  - {language: go, symbol: '^sync\.\(\*WaitGroup\)\.Wait$', name: join}
  - {language: go, symbol: '^sync\.\(\*Cond\)\.Wait$', name: condition}
  - {language: go, symbol: '^runtime\.chan(send|recv)', name: channel}
  - {language: go, symbol: '^time\.Sleep$|^golang\.org/x/time/rate\.\(\*Limiter\)\.[wW]ait', name: timer}
  - {language: go, symbol: '^syscall\.|^runtime\.cgocall$|\._Cfunc_|^golang\.org/x/sys/', name: syscall}
  - {language: go, symbol: '^internal/poll\.\(\*pollDesc\)\.wait|^net\.', name: network}
  - {language: go, symbol: '^golang\.org/x/sync/semaphore\.|^database/sql\.\(\*DB\)\.conn$', name: semaphore}
  # Rust's standard library, and parking_lot. Without debug info, a generic method is <Type<T>>::name.
  - {symbol: '^<?std::(sys|sync)::(\w+::)*(Mutex|RwLock|ReentrantLock)\b|^<?parking_lot::raw_(mutex|rwlock)::', name: lock}
  - {symbol: '^<?(std::(sys|sync)|parking_lot)::(\w+::)*(Condvar|Barrier)\b', name: condition}
  - {symbol: '^<?(std::sync::(mpsc|mpmc)|crossbeam_channel)::', name: channel}
  - {symbol: '^<?std::(sys|thread)::(\w+::)*(Thread|JoinInner|JoinHandle)\b.*::join\b|^std::thread::scoped::scope', name: join}
  # C++. Its mutexes and conditions are libc's.
  - {symbol: '^std::(__1::)?(__atomic_futex_unsigned\w*::_M_futex_wait|__assoc_sub_state::\w*wait)', name: join}
  - {symbol: '^std::(__1::)?__shared_mutex_(base|cv)::lock', name: lock}
  # The frames that stand for JFR's events.
  - {language: java, symbol: '^\[monitor', name: lock}
  - {language: java, symbol: '^\[sleep', name: timer}
  - {language: java, symbol: '^\[socket', name: network}
  - {language: java, symbol: '^\[file', name: syscall}
  - {language: java, symbol: '^\[wait java\.lang\.Thread\]|^java\.lang\.Thread\.join$', name: join}
  - {language: java, symbol: '^\[park java\.util\.concurrent\.locks\.(Reentrant|Stamped)', name: lock}
  - {language: java, symbol: '^\[park java\.util\.concurrent\.Semaphore', name: semaphore}
  # The JVM builds everything on conditions. Java's own frames need a perf map.
  - {symbol: '^(ObjectMonitor::([eE]nter|Reenter|exit|ExitEpilog)|ObjectSynchronizer::(enter|exit))', name: lock}
  - {symbol: '^(ObjectMonitor::wait|JVM_MonitorWait|Monitor::wait)', name: condition}
  - {symbol: '^(JVM_Sleep|JavaThread::sleep|os::sleep)', name: timer}
  - {symbol: '^(SafepointSynchronize::block|VMThread::execute)', name: gc}
  - {symbol: 'concurrent.locks.\w+\$ConditionObject\W+await|concurrent.(CountDownLatch|CyclicBarrier)\W+await', name: condition}
  - {symbol: 'concurrent.locks.(Reentrant|Stamped)[\w$]+\W+(lock|unlock|readLock|writeLock)', name: lock}
  - {symbol: 'concurrent.Semaphore\W+acquire', name: semaphore}
  - {symbol: 'concurrent.(FutureTask|CompletableFuture|ForkJoinTask)\W+(get|join)', name: join}

# The same, for a stack that no rule of `waits` fits: the kernel's and libc's ways to wait, which the others are built on.
# A futex alone could be anything. The rules for unlocking are for the stack of the waker.
wait_primitives:
  - {language: go, symbol: '^runtime\.selectgo$', name: select}
  - {language: java, symbol: '^\[park\]', name: timer}
  - {language: java, symbol: '^\[(park|wait)', name: condition}
  - {symbol: '^(do_nanosleep|hrtimer_nanosleep)', name: timer}
  - {symbol: '^(locks_lock_inode_wait|fcntl_setlk|do_lock_file_wait|__(x64|ia32|arm64|riscv|s390x|se|do)_sys_flock)', name: lock}
  - {symbol: '^(sk_wait_data|sk_stream_wait_|inet_csk_accept|inet_wait_for_connect|unix_stream_|__skb_wait_)', name: network}
  - {symbol: '^__(x64|ia32|arm64|riscv|s390x|se|do)_sys_(epoll_p?wait|p?poll|p?select)', name: select}
  - {symbol: '^__(x64|ia32|arm64|riscv|s390x|se|do)_sys_wait(4|id)', name: join}
  - {symbol: '^__(x64|ia32|arm64|riscv|s390x|se|do)_sys_(?!futex|restart_syscall)', name: syscall}
  - {symbol: '^(__GI_)?_*(lll_lock_wa(it|ke)|pthread_(mutex|rwlock)_\w*lock|futex_lock_pi|mtx_(un|timed)?lock)', name: lock}
  - {symbol: '^(__GI_)?_*(flock|lockf(64)?)\b', name: lock}
  - {symbol: '^(__GI_)?_*(pthread_(cond_\w*wait|barrier_wait)|cnd_(timed)?wait)', name: condition}
  - {symbol: '^std::(__1::)?condition_variable', name: condition}
  # Threads mostly wait at a semaphore for work, not for a permit.
  - {symbol: '^(__GI_)?_*(new_)?sem_(timed|clock)?wait', name: condition}
  - {symbol: '^(__GI_)?_*(pthread_\w*join|thrd_join|wait(4|pid|id)\b)', name: join}
  - {symbol: '^(__GI_)?(__libc_|_+)?((clock_)?nanosleep|u?sleep)\b', name: timer}
  - {symbol: '^(__GI_)?(__libc_|_+)?(epoll_p?wait|p?poll|p?select)\b', name: select}
  - {symbol: '^(__GI_)?(__libc_|_+)?(accept4?|connect|recv(from|m?msg)?|send(to|m?msg)?)\b', name: network}
  - {symbol: '^(__GI_)?(__libc_|_+)?(p?(read|write)v?|open(at)?|f(data)?sync|ioctl)(64)?(_nocancel)?\b', name: syscall}

# Calls in which a consumer waits for its next piece of work, or a subscriber for its next event.
# A reply mostly comes another way, such as by a oneshot.
waits_for_work:
  - {symbol: '^<?tokio::sync::(mpsc|broadcast)::.*[rR]ecv'}
  - {symbol: '^<?tokio::(sync::(notify|watch)::|signal::|net::.*accept)'}
  - {file: '/tokio[^/]*/src/sync/(notify|watch)\.rs$'}
  - {language: go, symbol: '^internal/poll\.\(\*FD\)\.Accept$'}
  - {language: java, symbol: '^java\.util\.concurrent\.\w+(Queue|Deque)\.take'}
  - {symbol: '^<?(std::sync::(mpsc|mpmc)|crossbeam_channel)::.*\brecv'}
  - {symbol: '^(__GI_)?(__libc_|_+)?(\w+_sys_)?(epoll_p?wait|accept)'}

# Stacks of a task dump that say nothing of the wait. Beside whatever a handler waits on, hyper watches for a hang-up
# and axum for the server's shutdown.
bystanders:
  - {symbol: '^<?tokio::sync::watch::Sender<.*::closed\b'}
  - {symbol: '^(<?hyper::proto::h1::.*::)?mid_message_detect_eof\b'}

# Calls in which a producer waits for room.
sends:
  - {language: go, symbol: '^runtime\.chansend'}
  - {language: java, symbol: '^java\.util\.concurrent\.\w+(Queue|Deque)\.put'}
  - {symbol: '^<?(tokio::sync::mpsc|std::sync::(mpsc|mpmc)|crossbeam_channel)::.*\b(send|reserve)'}
  - {symbol: '^(anon_)?pipe_write$'}

# A program's own names for a condition or a mutex. All its waits pass through them, so their caller is the place.
wait_wrappers:
  - symbol: >-
      (?xi) ( (?-i:(?<![a-z])c|C) ond(ition)?_? (var(iable)?)? (_|::)? (timed_?)? wait (_?(until|for))? | mutex(_|::)lock )
      (_impl)? (\(.*)? $

# Where a task's own stack ends. Code beyond it, such as a main() in block_on, is not to blame.
task_root:
  - {symbol: '^<?tokio::runtime::task::(core::Core|harness::|raw::).*poll'}
