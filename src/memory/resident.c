/*
 * Any memory access can make a spilled page resident, so no function call can enforce the limit.
 * Nor can a thread that watches: on a busy machine it runs too late. So each thread has a timer
 * that interrupts it before it could have used up the room that was left at its last look.
 */
#include "memory/resident.h"

#include "base/cleanup.h"
#include "base/macros.h"
#include "memory/sanitizers.h"
#include "memory/spill.h"

/* Most of a sanitizer's resident set is its own. */
#if defined(__linux__) && !UNDER_ASAN && !UNDER_TSAN

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    /* How fast a thread can make pages resident, in bytes a nanosecond. */
    NEW_PAGES_RATE = 8,
    CACHED_PAGES_RATE = 32,
    CACHED_FOLIOS_RATE = 512,

    SHORTEST_WAIT_NS = 50 * 1000,
    LONGEST_WAIT_NS = 500 * 1000 * 1000,
    MOST_DROPS_IN_A_ROW = 32,
};

static struct {
    size_t limit, page_bytes;
    bool is_strict;
    int statm;
    pid_t process;
    atomic_size_t threads;
    atomic_size_t drop_at;
    pthread_mutex_t dropping; /* threads that find no room wait here, and so take no more */
} watch = {.dropping = PTHREAD_MUTEX_INITIALIZER};

static _Thread_local timer_t timer;
static _Thread_local bool has_timer;

struct usage {
    size_t resident, of_files;
};

static struct usage measure(void)
{
    char text[128] = "", *at = text;
    size_t pages[3] = {0};
    if (pread(watch.statm, text, sizeof text - 1, 0) > 0) {
        for (size_t i = 0; i < COUNT_OF(pages); i++)
            pages[i] = strtoul(at, &at, 10);
    }
    return (struct usage){pages[1] * watch.page_bytes, pages[2] * watch.page_bytes};
}

size_t resident_bytes(void)
{
    return watch.process ? measure().resident : 0;
}

/* Dropping starts this far under the limit, and leaves at least this much room. */
static size_t step(void)
{
    return watch.limit / 16;
}

static bool is_too_much(struct usage usage)
{
    return watch.is_strict ? usage.resident > watch.limit - step() / 2
                           : usage.resident - usage.of_files > watch.limit + watch.limit / 4;
}

/* Returns what is left. Other threads may bring pages back until they too wait for the lock. */
static size_t make_room(void)
{
    pthread_mutex_lock(&watch.dropping);
    struct usage usage = measure();
    for (int drops = 0; usage.resident > watch.drop_at && drops < MOST_DROPS_IN_A_ROW; drops++) {
        spill_drop_pages();
        usage = measure();
        /* The work needs some spilled pages at a time, however little room there is. */
        if (!is_too_much(usage))
            watch.drop_at = MAX(watch.limit - step(), usage.resident + step());
    }
    bool is_over = usage.resident > watch.drop_at;
    pthread_mutex_unlock(&watch.dropping);
    if (is_over)
        cleanup_and_exit("the work does not fit in %zu MiB of memory, even with the tables in "
                         "temporary files; raise --max-memory, or lower --jobs",
                         watch.limit >> 20);
    return usage.resident;
}

/*
 * It about halves the time once pages really go to disk. But it caches a file in folios of up to 2
 * MiB, each of which one fault maps whole, and a small limit has no room for a few dozen of those.
 */
static bool reads_ahead(void)
{
    return !watch.is_strict || watch.limit >= 1 << 30;
}

static void set_timer(size_t resident)
{
    size_t ceiling = watch.drop_at + step() / 2;
    uint64_t room = ceiling - MIN(resident, ceiling);
    uint64_t cached_rate = reads_ahead() ? CACHED_FOLIOS_RATE : CACHED_PAGES_RATE;
    uint64_t rate = spill_mapped_bytes() > room / 2 ? cached_rate : NEW_PAGES_RATE;
    uint64_t wait_ns = MIN(MAX(room / (rate * watch.threads), SHORTEST_WAIT_NS), LONGEST_WAIT_NS);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = (long)wait_ns}, NULL);
}

static void look(int signal_number)
{
    int interrupted_errno = errno;
    if (has_timer) {
        size_t resident = measure().resident;
        set_timer(resident > watch.drop_at ? make_room() : resident);
    }
    errno = interrupted_errno;
}

void resident_watch_thread(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SPILL_SIGNAL};
    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    has_timer = watch.process && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0;
    if (!has_timer)
        return;
    watch.threads++;
    set_timer(measure().resident);
    spill_block_signal(false);
}

void resident_forget_thread(void)
{
    if (!has_timer)
        return;
    spill_block_signal(true);
    has_timer = false;
    timer_delete(timer);
    watch.threads--;
}

void resident_set_limit(size_t bytes, bool is_strict)
{
    /* A child has no timer, and its descriptor is that of its parent's figures. */
    has_timer &= watch.process == getpid();
    resident_forget_thread();
    if (watch.process)
        close(watch.statm);
    watch.statm = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    watch.process = watch.statm >= 0 ? getpid() : 0;
    watch.page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    watch.limit = bytes;
    watch.drop_at = bytes - step();
    watch.is_strict = is_strict;
    watch.threads = 0;
    spill_set_read_ahead(reads_ahead());
    sigaction(SPILL_SIGNAL, &(struct sigaction){.sa_handler = look, .sa_flags = SA_RESTART}, NULL);
    resident_watch_thread();
}

#else

void resident_set_limit(size_t bytes, bool is_strict)
{
}

void resident_watch_thread(void)
{
}

void resident_forget_thread(void)
{
}

size_t resident_bytes(void)
{
    return 0;
}

#endif
