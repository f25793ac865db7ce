# The JDK's executors and its own background threads. Its locks are in frames.yaml. Checked against JDK 11, 17, 21 and 25.
name: java.util.concurrent
language: java

waits:
  - name: timer
    symbol: '^java\.util\.(concurrent\.(ScheduledThreadPoolExecutor\$DelayedWorkQueue\.(take|poll)|DelayScheduler\.loop))$'
    role: idle
    starts_no_request: true
  - name: next job
    symbol: '^java\.util\.concurrent\.ThreadPoolExecutor\.getTask$'
    role: idle
  # Threads that share a socket take turns to wait in it.
  - name: shared socket
    symbol: '^sun\.nio\.ch\.((NioSocketImpl|ServerSocketChannelImpl)\.accept|DatagramChannelImpl\.(blockingR|r)eceive)$'
    reason: lock
    role: idle
    starts_no_request: true
  # The carriers of virtual threads wait here too.
  - name: background thread
    symbol: '^java\.(util\.(TimerThread\.mainLoop|concurrent\.ForkJoinPool\.(awaitWork|runWorker))|lang\.ref\.\w*Queue\.remove)$'
    role: idle
    is_direct: true
    starts_no_request: true
  - name: recorder
    symbol: '^jdk\.jfr\.'
    role: idle
    is_direct: true
    starts_no_request: true

helpers:
  - symbol: '^(JFR |RMI |JMX |Common-Cleaner$|VirtualThread-|Keep-Alive-)'
