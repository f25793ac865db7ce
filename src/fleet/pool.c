#include "fleet/pool.h"

#include "fleet/store.h"
#include "text/text.h"
#include "threads/parallel.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A child writes a database image to its pipe and exits with 0, or else writes why it could not. */
struct child {
    pid_t pid;
    int pipe;
    struct batch batch;
    struct buf output;
};

struct pool {
    struct plan *plan;
    const struct summary_settings *settings;
    sqlite3 *db;
    size_t jobs, threads_each;
    size_t budget_each;
    VEC(struct child) children;
};

static _Noreturn void work(const struct pool *pool, struct batch batch, int output)
{
    thread_set_limit(pool->threads_each);
    memory_budget_apply(pool->budget_each);
    dup2(output, STDERR_FILENO);
    struct error err;
    struct buf image = {0};
    bool ok = summarize_batch(batch, pool->settings, &image, &err);
    if (ok)
        ok = fwrite(image.data, 1, image.length, stderr) == image.length;
    else
        fputs(err.message, stderr);
    buf_release(&image);
    exit(ok ? STATUS_OK : STATUS_IO);
}

static bool start_child(struct pool *pool, struct batch batch, struct error *err)
{
    int ends[2];
    if (pipe(ends) != 0)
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
        VEC_PUSH(pool->children, pid, ends[0], batch);
    }
    close(ends[1]);
    return pid > 0;
}

static int reap(const struct child *child)
{
    int status = 0;
    close(child->pipe);
    waitpid(child->pid, &status, 0);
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
    sqlite3 *part = part_new(err);
    bool ok =
        part && part_add_failure(part, file->saved_path, WIFSIGNALED(status) ? "crashed" : "failed",
                                 buf_string(&message), err);
    if (ok)
        part_add_image(&image, part);
    ok = ok && store_merge_image(pool->db, &image, err);
    sqlite3_close(part);
    buf_release(&message);
    buf_release(&image);
    return ok;
}

/* Tries each half alone, and so narrows a failure down to the files that cause it. */
static void retry_in_halves(struct plan *plan, struct batch batch)
{
    size_t half = batch.count / 2;
    VEC_PUSH(plan->batches, batch.items, half);
    VEC_PUSH(plan->batches, batch.items + half, batch.count - half);
}

static bool finish_child(struct pool *pool, struct child *child, struct error *err)
{
    int status = reap(child);
    bool ok = true;
    if (status == 0)
        ok = store_merge_image(pool->db, &child->output, err);
    else if (child->batch.count > 1)
        retry_in_halves(pool->plan, child->batch);
    else
        ok = record_failure(pool, child, status, err);
    buf_release(&child->output);
    *child = pool->children.items[--pool->children.count];
    return ok;
}

/* False once the child has closed its pipe. */
static bool read_more(struct child *child)
{
    char bytes[1 << 16];
    ssize_t length = read(child->pipe, bytes, sizeof bytes);
    if (length > 0)
        buf_add(&child->output, bytes, (size_t)length);
    return length > 0;
}

static bool wait_for_output(struct pool *pool, struct error *err)
{
    size_t count = pool->children.count;
    struct pollfd *pipes = mem_zeroed(count, sizeof *pipes);
    for (size_t i = 0; i < count; i++)
        pipes[i] = (struct pollfd){pool->children.items[i].pipe, POLLIN};
    bool ok = poll(pipes, (nfds_t)count, -1) >= 0 ||
              FAIL(err, STATUS_IO, "cannot wait for a process: %s", strerror(errno));
    /* Backwards, since the last child takes the place of one that has finished. */
    for (size_t i = count; ok && i-- > 0;) {
        if (pipes[i].revents && !read_more(&pool->children.items[i]))
            ok = finish_child(pool, &pool->children.items[i], err);
    }
    mem_free(pipes);
    return ok;
}

/* The parent keeps room to merge in. Each child starts with a copy of what the parent holds. */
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
    pool->jobs = MIN(MIN(thread_limit(), pool->plan->batches.count), rest / least_each);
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
    for (size_t next = 0; ok && (next < plan->batches.count || pool.children.count > 0);) {
        if (next < plan->batches.count && pool.children.count < pool.jobs)
            ok = start_child(&pool, plan->batches.items[next++], err);
        else
            ok = wait_for_output(&pool, err);
    }
    VEC_EACH (child, pool.children) {
        kill(child->pid, SIGKILL);
        reap(child);
        buf_release(&child->output);
    }
    VEC_RELEASE(pool.children);
    return ok;
}
