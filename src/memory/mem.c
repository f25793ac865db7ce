/*
 * Small blocks come from malloc. Large ones, which are the tables, get mappings of
 * their own where the system allows it: those grow without copying, and can use
 * huge pages. Faulting in small pages one by one costs as much as decoding them.
 *
 * Small and large blocks each have an allowance. A block that would exceed it, or
 * that the system refuses, lives in a temporary file instead: see spill.h.
 */
#define _GNU_SOURCE /* mremap */
#include "memory/mem.h"

#include "base/cleanup.h"
#include "memory/growth.h"
#include "memory/sanitizers.h"
#include "memory/spill.h"

#include <assert.h>
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

#if defined(MREMAP_MAYMOVE) && defined(MADV_HUGEPAGE)
#define USE_MAPPINGS 1
#else
#define USE_MAPPINGS 0
#endif

enum { HUGE_PAGE = 2 << 20, LARGEST_SMALL_BLOCK = LARGEST_PIECE };

enum home { SMALL_IN_MEMORY, LARGE_IN_MEMORY, SMALL_SPILLED, LARGE_SPILLED };

/* In front of every block. */
struct header {
    alignas(max_align_t) size_t bytes; /* with the header */
    enum home home;
    bool is_fresh; /* the latest call got it zeroed from the kernel */
};

/*
 * Small and large blocks have separate allowances, because malloc keeps freed memory for itself,
 * and a mapping cannot reuse it.
 */
static struct allowance {
    atomic_size_t used;
    size_t most;
} allowances[] = {[SMALL_IN_MEMORY] = {.most = SIZE_MAX}, [LARGE_IN_MEMORY] = {.most = SIZE_MAX}};

static atomic_size_t spilled_bytes;

/*
 * What this thread has taken of the small blocks' allowance, and not yet used. Threads that run SQL
 * allocate so often that sharing one counter would slow them by a tenth.
 */
enum { CREDIT_BYTES = 32 << 10 };
static _Thread_local size_t credit;

static void keep_credit(size_t bytes)
{
    allowances[SMALL_IN_MEMORY].used -= credit - bytes; /* wraps if the credit grows */
    credit = bytes;
}

void mem_end_thread(void)
{
    keep_credit(0);
}

size_t mem_held_bytes(void)
{
    return allowances[SMALL_IN_MEMORY].used + allowances[LARGE_IN_MEMORY].used;
}

void mem_set_budget(size_t bytes)
{
    keep_credit(0);
    /* Code and stacks come first. The last quarter is for what libraries allocate themselves. */
    enum { FIXED_BYTES = 12 << 20, AMPLE_SMALL_BYTES = 16 << 20, BYTES_AN_ARENA = 256 << 20 };
    size_t usable = bytes - MIN(bytes, FIXED_BYTES);
    size_t small = MAX(usable / 8, MIN(usable / 3, AMPLE_SMALL_BYTES));
    allowances[SMALL_IN_MEMORY].most = small;
    allowances[LARGE_IN_MEMORY].most = usable / 4 * 3 - small;
#ifdef __GLIBC__
    /*
     * By default glibc returns freed memory so eagerly that the kernel clears the same pages many
     * times.
     */
    mallopt(M_MMAP_THRESHOLD, HUGE_PAGE);
    mallopt(M_TRIM_THRESHOLD, 4 * HUGE_PAGE);
    mallopt(M_TOP_PAD, HUGE_PAGE / 2);
    /* What one arena has freed, another cannot use. */
    mallopt(M_ARENA_MAX, (int)MIN(1 + bytes / BYTES_AN_ARENA, 64));
#endif
}

void mem_trim(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

void *mem_require(void *block)
{
    if (!block)
        cleanup_and_exit("out of memory");
    return block;
}

/* AddressSanitizer knows the bounds of malloc's blocks, but must be told those of other blocks. */
static void set_usable_bytes(struct header *block, size_t usable)
{
    if (!UNDER_ASAN || !block || block->home == SMALL_IN_MEMORY)
        return;
    ASAN_UNPOISON_MEMORY_REGION(block, usable);
    ASAN_POISON_MEMORY_REGION((char *)block + usable, block->bytes - usable);
}

/* Call this before a block is copied whole, or its addresses go back to the system. */
static void make_all_usable(struct header *block)
{
    if (block)
        set_usable_bytes(block, block->bytes);
}

static void release(struct header *block)
{
    size_t bytes = block->bytes;
    set_usable_bytes(block, block->home == SMALL_SPILLED ? sizeof *block : bytes);
    if (block->home == SMALL_IN_MEMORY) {
        free(block);
        credit += bytes;
        if (credit / 2 > CREDIT_BYTES)
            keep_credit(CREDIT_BYTES);
    } else if (block->home == SMALL_SPILLED) {
        spilled_bytes -= bytes;
        spill_return_piece(block, bytes);
    } else if (block->home == LARGE_SPILLED) {
        spilled_bytes -= bytes;
        spill_unmap(block, bytes);
    } else {
        allowances[block->home].used -= bytes;
        if (USE_MAPPINGS)
            munmap(block, bytes);
        else
            free(block);
    }
}

/*
 * Freed large blocks, kept for reuse because the kernel has to clear every new page. What one stage
 * frees is often just what the next stage asks for.
 */
enum { LARGEST_SPARE = 4 * HUGE_PAGE, SPARE_BYTES = 6 * HUGE_PAGE };

static struct {
    pthread_mutex_t lock;
    struct header *blocks[SPARE_BYTES / HUGE_PAGE];
    size_t count, bytes;
} spares = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* In a large run, more spare blocks would save little time and raise the peak memory. */
static size_t room_for_spares(void)
{
    enum { LARGE_RUN_BYTES = 256 << 20 };
    return allowances[LARGE_IN_MEMORY].used > LARGE_RUN_BYTES ? 2 * HUGE_PAGE : SPARE_BYTES;
}

static bool keep_as_spare(struct header *block)
{
    if (!USE_MAPPINGS || block->home != LARGE_IN_MEMORY || block->bytes > LARGEST_SPARE)
        return false;
    pthread_mutex_lock(&spares.lock);
    bool fits = spares.bytes + block->bytes <= room_for_spares();
    if (fits) {
        set_usable_bytes(block, sizeof *block);
        assert(spares.count < COUNT_OF(spares.blocks));
        spares.blocks[spares.count++] = block;
        spares.bytes += block->bytes;
    }
    pthread_mutex_unlock(&spares.lock);
    return fits;
}

/*
 * The latest spare block of at most that size, or NULL. The latest is the likeliest to be cached.
 */
static struct header *take_spare(size_t most_bytes)
{
    struct header *spare = NULL;
    pthread_mutex_lock(&spares.lock);
    for (size_t i = spares.count; !spare && i-- > 0;) {
        if (spares.blocks[i]->bytes <= most_bytes) {
            spare = spares.blocks[i];
            spares.blocks[i] = spares.blocks[--spares.count];
            spares.bytes -= spare->bytes;
        }
    }
    pthread_mutex_unlock(&spares.lock);
    make_all_usable(spare);
    return spare;
}

static void discard(struct header *block)
{
    if (block && !keep_as_spare(block))
        release(block);
}

#if USE_MAPPINGS
static void *map(size_t bytes)
{
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* ThreadSanitizer does not see mremap(), and would take reused addresses for shared ones. */
static void *remap(struct header *old, size_t bytes)
{
    if (!UNDER_TSAN)
        return mremap(old, old->bytes, bytes, MREMAP_MAYMOVE);
    void *mapping = map(bytes);
    if (mapping != MAP_FAILED) {
        memcpy(mapping, old, MIN(old->bytes, bytes));
        munmap(old, old->bytes);
    }
    return mapping;
}
#endif

static struct header *ask_system(struct header *old, size_t bytes, enum home home)
{
#if USE_MAPPINGS
    if (home == LARGE_IN_MEMORY) {
        void *mapping = old ? remap(old, bytes) : map(bytes);
        if (mapping == MAP_FAILED)
            return NULL;
        madvise(mapping, bytes, MADV_HUGEPAGE);
        return mapping;
    }
#endif
    return realloc(old, bytes);
}

/* Returns NULL, and leaves `old` as it is, if the allowance or the system has no room. */
static struct header *resize_in_memory(struct header *old, size_t bytes, enum home home)
{
    assert(home == SMALL_IN_MEMORY || home == LARGE_IN_MEMORY);
    assert(!old || old->home == home);
    struct allowance *allowance = &allowances[home];
    size_t extra = bytes - (old ? old->bytes : 0); /* wraps if it shrinks */
    bool is_fresh = !old && USE_MAPPINGS && home == LARGE_IN_MEMORY;
    size_t used = atomic_fetch_add(&allowance->used, extra) + extra;
    struct header *block = used <= allowance->most ? ask_system(old, bytes, home) : NULL;
    if (block)
        *block = (struct header){bytes, home, is_fresh};
    else
        allowance->used -= extra;
    return block;
}

static struct header *new_small(size_t bytes)
{
    struct header *block = resize_in_memory(NULL, bytes, SMALL_IN_MEMORY);
    if (!block) {
        block = spill_take_piece(&bytes);
        spilled_bytes += bytes;
        *block = (struct header){bytes, SMALL_SPILLED};
        make_all_usable(block);
    } else if (allowances[SMALL_IN_MEMORY].used + CREDIT_BYTES <=
               allowances[SMALL_IN_MEMORY].most) {
        keep_credit(CREDIT_BYTES);
    }
    return block;
}

static struct header *new_large(size_t bytes)
{
    struct header *spare = take_spare(2 * bytes);
    if (spare && spare->bytes >= bytes) {
        spare->is_fresh = false;
        return spare;
    }
    struct header *block = resize_in_memory(spare, bytes, LARGE_IN_MEMORY);
    if (!block) {
        discard(spare);
        block = spill_map(bytes);
        spilled_bytes += bytes;
        *block = (struct header){bytes, LARGE_SPILLED, true};
    }
    return block;
}

static struct header *resize(struct header *old, size_t bytes)
{
    struct header *quick = !old && bytes <= credit ? malloc(bytes) : NULL;
    if (quick) {
        credit -= bytes;
        *quick = (struct header){bytes, SMALL_IN_MEMORY};
        return quick;
    }
    if (old && old->bytes >= bytes && old->home != SMALL_IN_MEMORY)
        return old;
    growth_check_held(mem_held_bytes() + spilled_bytes + bytes - (old ? old->bytes : 0));
    enum home home = bytes <= LARGEST_SMALL_BLOCK ? SMALL_IN_MEMORY : LARGE_IN_MEMORY;
    if (USE_MAPPINGS && home == LARGE_IN_MEMORY)
        bytes = (bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    struct header *block = old && old->home == home ? resize_in_memory(old, bytes, home) : NULL;
    if (block)
        return block;
    block = home == SMALL_IN_MEMORY ? new_small(bytes) : new_large(bytes);
    if (old)
        memcpy(block + 1, old + 1, MIN(old->bytes, bytes) - sizeof *old);
    discard(old);
    return block;
}

static struct header *header_of(void *block)
{
    return block ? (struct header *)block - 1 : NULL;
}

void *mem_resize(void *block, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        return mem_require(NULL);
    bytes += sizeof(struct header);
    make_all_usable(header_of(block));
    struct header *resized = resize(header_of(block), bytes);
    set_usable_bytes(resized, bytes);
    return resized + 1;
}

void *mem_zeroed(size_t count, size_t size)
{
    char *block = mem_resize(NULL, count, size);
    if (!header_of(block)->is_fresh)
        return memset(block, 0, count * size);
    /* A huge page that is read before it is written may be split into small ones. */
    for (size_t at = 0; header_of(block)->home == LARGE_IN_MEMORY && at < count * size;
         at += HUGE_PAGE)
        block[at] = 0;
    return block;
}

bool mem_is_spilled(void *block)
{
    return block && header_of(block)->home >= SMALL_SPILLED;
}

size_t mem_size(void *block)
{
    make_all_usable(header_of(block));
    return header_of(block)->bytes - sizeof(struct header);
}

void mem_free(void *block)
{
    discard(header_of(block));
}

static size_t count_spares_of(size_t bytes)
{
    size_t count = 0;
    for (size_t i = 0; i < spares.count; i++)
        count += spares.blocks[i]->bytes == bytes;
    return count;
}

void mem_prefault(void)
{
    pthread_mutex_lock(&spares.lock);
    bool is_needed = USE_MAPPINGS && count_spares_of(HUGE_PAGE) < 2 &&
                     spares.bytes + HUGE_PAGE <= room_for_spares();
    pthread_mutex_unlock(&spares.lock);
    /* Writing the block's header faults the huge page in. */
    if (is_needed)
        discard(resize_in_memory(NULL, HUGE_PAGE, LARGE_IN_MEMORY));
}

char *mem_copy_text(const char *text, size_t length)
{
    char *copy = mem_resize(NULL, length + 1, 1);
    memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *mem_copy_string(const char *string)
{
    return mem_copy_text(string, strlen(string));
}
