#include "fleet/pool.h"

#include "fleet/part.h"
#include "fleet/store.h"
#include "text/text.h"
#include "threads/parallel.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/*
 * A child takes batches until it reaches either limit. The allocator keeps what a run has freed, so
 * a child that went on would hold as much memory as its largest run had needed.
 */
enum { MOST_BATCHES_A_CHILD = 256, MOST_BYTES_A_CHILD = 16 << 20 };

/* This header precedes each database image. A child that fails writes a message instead. */
struct reply {
    uint64_t zero; /* no message starts with a zero */
    uint64_t length;
};

struct child {
    pid_t pid;
    int socket;
    struct batch batch;
    size_t batches, bytes; /* totals so far, including this batch */
    struct buf output;
};

struct pool {
    struct plan *plan;
    const struct summary_settings *settings;
    sqlite3 *db;
    size_t jobs, threads_each;
    size_t budget_each;
    size_t next; /* of the plan's batches */
    VEC(struct child) children;
};

static bool answer(struct summarizer *summarizer, struct batch batch)
{
    struct error err;
    struct buf image = {0};
    bool ok = summarize_batch(summarizer, batch, &image, &err);
    if (ok)
        ok =
            fwrite(&(struct reply){.length = image.length}, sizeof(struct reply), 1, stderr) == 1 &&
            fwrite(image.data, 1, image.length, stderr) == image.length;
    else
        fputs(err.message, stderr);
    buf_release(&image);
    return ok;
}

/* A batch points into the plan's files, of which the child has a copy at the same address. */
static _Noreturn void work(const struct pool *pool, struct batch batch, int socket)
{
    /* Close the other children's sockets, or those children would not see the parent close them. */
    VEC_EACH (other, pool->children)
        close(other->socket);
    thread_set_limit(pool->threads_each);
    memory_budget_apply(pool->budget_each);
    dup2(socket, STDERR_FILENO);
    struct summarizer summarizer;
    summarizer_start(&summarizer, pool->settings);
    bool ok = answer(&summarizer, batch);
    while (ok && recv(socket, &batch, sizeof batch, MSG_WAITALL) == sizeof batch)
        ok = answer(&summarizer, batch);
    summarizer_release(&summarizer);
    exit(ok ? STATUS_OK : STATUS_IO);
}

static size_t bytes_of(struct batch batch)
{
    size_t bytes = 0;
    VEC_EACH (file, batch)
        bytes += (size_t)MAX(file->bytes, 0);
    return bytes;
}

static bool start_child(struct pool *pool, struct batch batch, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return FAIL(err, STATUS_IO, "cannot make a pipe: %s; try fewer --jobs", strerror(errno));
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        work(pool, batch, ends[1]);
    }
    if (pid < 0) {
        error_set(err, STATUS_IO, "cannot start a process: %s; try fewer --jobs", strerror(errno));
        close(ends[0]);
    } else {
        VEC_PUSH(pool->children, pid, ends[0], batch, 1, bytes_of(batch));
    }
    close(ends[1]);
    return pid > 0;
}

/* Returns false if no batch is left, or if the child should take no more. */
static bool give_next_batch(struct pool *pool, struct child *child)
{
    if (pool->next == pool->plan->batches.count)
        return false;
    child->batch = pool->plan->batches.items[pool->next];
    child->bytes += bytes_of(child->batch);
    bool is_given = ++child->batches <= MOST_BATCHES_A_CHILD &&
                    child->bytes <= MOST_BYTES_A_CHILD &&
                    send(child->socket, &child->batch, sizeof child->batch, MSG_NOSIGNAL) ==
                        sizeof child->batch;
    pool->next += is_given;
    return is_given;
}

/* Waits for the child to end, and removes it from the pool. */
static int reap(struct pool *pool, struct child *child)
{
    int status = 0;
    close(child->socket);
    waitpid(child->pid, &status, 0);
    *child = pool->children.items[--pool->children.count];
    return status;
}

/* The row names the file, and the local path must not be stored. */
static const char *without_prefix(const char *message, const char *prefix)
{
    size_t length = strlen(prefix);
    bool has_it = text_starts_with(message, prefix) && text_starts_with(message + length, ": ");
    return has_it ? message + length + 2 : message;
}

static bool record_failure(struct pool *pool, struct child *child, int status, struct error *err)
{
    const struct fleet_file *file = &child->batch.items[0];
    struct buf message = {0}, image = {0};
    const char *said = without_prefix(without_prefix(buf_string(&child->output), "t9"), file->path);
    if (WIFSIGNALED(status))
        buf_printf(&message, "its analysis was ended by signal %d", WTERMSIG(status));
    else
        text_add_valid(&message, said, strcspn(said, "\n"));
    sqlite3 *part = store_open_in_memory(err);
    bool ok =
        part && part_add_failure(part, file->saved_path, WIFSIGNALED(status) ? "crashed" : "failed",
                                 buf_string(&message), err);
    if (ok)
        part_add_image(&image, part);
    ok = ok && store_merge_image(pool->db, image.data, image.length, err);
    part_close(part);
    buf_release(&message);
    buf_release(&image);
    return ok;
}

/* Retries each half of the batch, to narrow a failure down to the files that cause it. */
static void retry_in_halves(struct plan *plan, struct batch batch)
{
    size_t half = batch.count / 2;
    VEC_PUSH(plan->batches, batch.items, half);
    VEC_PUSH(plan->batches, batch.items + half, batch.count - half);
}

/* A failure counts only in a child's first batch, since earlier batches may have caused it. */
static bool take_failure(struct pool *pool, struct child *failed, int status, struct error *err)
{
    if (failed->batches > 1)
        return start_child(pool, failed->batch, err);
    if (failed->batch.count == 1)
        return record_failure(pool, failed, status, err);
    retry_in_halves(pool->plan, failed->batch);
    return true;
}

/* The child gets more work first, so that it does not wait for the merge. */
static bool finish_batch(struct pool *pool, struct child *child, bool has_image, struct error *err)
{
    struct child done = *child;
    child->output = (struct buf){0};
    int status = has_image && give_next_batch(pool, child) ? 0 : reap(pool, child);
    bool ok = has_image && status == 0
                  ? store_merge_image(pool->db, done.output.data + sizeof(struct reply),
                                      done.output.length - sizeof(struct reply), err)
                  : take_failure(pool, &done, status, err);
    buf_release(&done.output);
    return ok;
}

static bool holds_image(const struct buf *output)
{
    struct reply reply;
    if (output->length < sizeof reply)
        return false;
    memcpy(&reply, output->data, sizeof reply);
    return reply.zero == 0 && reply.length == output->length - sizeof reply;
}

static bool read_more(struct pool *pool, struct child *child, struct error *err)
{
    char bytes[1 << 16];
    ssize_t length = read(child->socket, bytes, sizeof bytes);
    if (length <= 0)
        return finish_batch(pool, child, false, err);
    buf_add(&child->output, bytes, (size_t)length);
    if (*child->output.data) /* an error message, which would hide any later image */
        shutdown(child->socket, SHUT_WR);
    return !holds_image(&child->output) || finish_batch(pool, child, true, err);
}

static bool wait_for_output(struct pool *pool, struct error *err)
{
    size_t count = pool->children.count;
    struct pollfd *pipes = mem_zeroed(count, sizeof *pipes);
    for (size_t i = 0; i < count; i++)
        pipes[i] = (struct pollfd){pool->children.items[i].socket, POLLIN};
    bool ok = poll(pipes, (nfds_t)count, -1) >= 0 ||
              FAIL(err, STATUS_IO, "cannot wait for a process: %s", strerror(errno));
    /* Backwards, since the last child takes the place of one that has finished. */
    for (size_t i = count; ok && i-- > 0;) {
        if (pipes[i].revents)
            ok = read_more(pool, &pool->children.items[i], err);
    }
    mem_free(pipes);
    return ok;
}

/* More children than this would only wait for the largest batch, which can use their cores. */
static size_t useful_jobs(const struct plan *plan)
{
    int64_t all = 0, largest = 1;
    VEC_EACH (batch, plan->batches) {
        int64_t bytes = 0;
        VEC_EACH (file, *batch)
            bytes += file->bytes;
        all += bytes;
        largest = MAX(largest, bytes);
    }
    return (size_t)MAX((all + largest / 2) / largest, 1);
}

/* The parent keeps memory for merging. Each child starts with a copy of the parent's memory. */
static bool share_out(struct pool *pool, size_t budget, struct error *err)
{
    enum { MERGING_BYTES = 12 << 20 };
    size_t held = mem_held_bytes();
    size_t own = MAX(held + MERGING_BYTES, budget / 8);
    size_t least_each = MAX(held + MERGING_BYTES, LEAST_BUDGET_BYTES);
    size_t rest = budget - MIN(own, budget);
    if (rest < least_each)
        return FAIL(err, STATUS_USAGE,
                    "%zu MiB of memory is too little for a fleet; give --max-memory %zuMiB or more",
                    budget >> 20, ((own + least_each) >> 20) + 2);
    pool->jobs = MIN(MIN(thread_limit(), useful_jobs(pool->plan)), rest / least_each);
    pool->threads_each = thread_limit() / pool->jobs;
    pool->budget_each = rest / pool->jobs;
    return true;
}

bool summarize_plan(struct plan *plan, const struct summary_settings *settings, size_t budget,
                    sqlite3 *db, struct error *err)
{
    struct pool pool = {plan, settings, db};
    if (plan->batches.count > 0 && !share_out(&pool, budget, err))
        return false;
    /* If whoever started t9 ignores this signal, no child's exit code is kept. */
    signal(SIGCHLD, SIG_DFL);
    bool ok = true;
    while (ok && (pool.next < plan->batches.count || pool.children.count > 0)) {
        if (pool.next < plan->batches.count && pool.children.count < pool.jobs)
            ok = start_child(&pool, plan->batches.items[pool.next++], err);
        else
            ok = wait_for_output(&pool, err);
    }
    while (pool.children.count > 0) {
        kill(pool.children.items->pid, SIGKILL);
        buf_release(&pool.children.items->output);
        reap(&pool, pool.children.items);
    }
    VEC_RELEASE(pool.children);
    return ok;
}
