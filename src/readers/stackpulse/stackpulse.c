#include "readers/stackpulse/stackpulse.h"

#include "containers/sort.h"
#include "readers/stackpulse/frames.h"
#include "symbols/kallsyms.h"
#include "text/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static const struct format stackpulse_format = {
    .name = "stackpulse",
    .remedies =
        {
            [FEATURE_CPU_SAMPLES] = "record for longer, or at a higher rate",
            [FEATURE_SYMBOLS] = "use --binary, --sysroot, --perf-maps or --kallsyms to find names",
        },
};

/* A version is a digit and a NUL. A later one may need both bytes for digits. */
static bool recognises(struct bytes head)
{
    if (!bytes_start_with(head, SPOOL_MAGIC, strlen(SPOOL_MAGIC)) ||
        head.length < SPOOL_MAGIC_BYTES)
        return false;
    const uint8_t *version = head.data + SPOOL_VERSION_AT;
    return isdigit(version[0]) && (!version[1] || isdigit(version[1]));
}

static bool check_version(struct bytes head, struct error *err)
{
    const char *version = (const char *)head.data + SPOOL_VERSION_AT;
    if (version[1] || version[0] < '1' || version[0] > '0' + SPOOL_NEWEST_VERSION)
        return FAIL(err, STATUS_IO,
                    "stackpulse spool version %.2s; this t9 reads versions 1 to %d (stackpulse 0.1 "
                    "to 0.12)",
                    version, SPOOL_NEWEST_VERSION);
    return true;
}

static struct capture *add_capture(const struct resolver *resolver, int64_t pid)
{
    const struct spool *spool = resolver->spool;
    struct capture *capture =
        recording_add_capture(resolver->recording, &stackpulse_format, resolver->path);
    const char *program = spool_program_of(spool, pid);
    capture->process.pid = pid;
    capture->process.name = program ? strings_add(capture->strings, path_last_part(program)) : 0;
    capture->process.cpu_period_ns = spool->interval_ns;
    capture->process.wall_offset_ns = spool->wall_offset_ns;
    return capture;
}

/* Adds one process's samples, starting at index `first`, and returns their count. */
static size_t add_process(struct resolver *resolver, size_t first)
{
    int64_t pid = resolver->spool->samples.items[first].pid;
    struct capture *capture = add_capture(resolver, pid);
    struct process_stacks stacks = {resolver, capture};
    str_id event = strings_add(capture->strings, "sample");
    VEC_EACH_FROM (sample, resolver->spool->samples, first) {
        if (sample->pid != pid)
            break;
        VEC_PUSH(capture->samples, .ts_ns = sample->ts_ns, .task_id = NULL_INT, .weight = 1,
                 .tid = sample->tid, .chain_id = process_stacks_chain(&stacks, sample->leaf),
                 .worker_id = NULL_SMALL, .event = event, .source = SOURCE_CPU);
        capture_note_time(capture, sample->ts_ns);
    }
    process_stacks_release(&stacks);
    reader_count_events(capture, event, (int64_t)capture->samples.count);
    return capture->samples.count;
}

/* Each boot puts the kernel elsewhere. A few strays are normal: BPF programs come and go. */
static bool kallsyms_fits(const struct resolver *resolver)
{
    size_t inside = 0;
    size_t outside = 0;
    VEC_EACH (frame, resolver->spool->frames) {
        if (frame->kind != SPOOL_KERNEL_FRAME)
            continue;
        if (ranges_find(&resolver->kernel, frame->address))
            inside++;
        else
            outside++;
    }
    return inside >= outside;
}

static void note_ending(struct capture *capture, const struct spool *spool,
                        const struct stream *stream)
{
    int64_t offset = stream_offset(stream);
    if (spool->fault == CURSOR_INVALID)
        capture_add_problem(capture, "corrupt", 1, offset,
                            "corrupt at byte %" PRId64 "; only the samples before it are kept",
                            offset);
    else
        reader_note_ending(capture, stream, spool->fault ? offset : NULL_INT);
}

/* Returns the first capture, which gets the problems of the file as a whole. */
static struct capture *add_captures(struct resolver *resolver)
{
    struct recording *recording = resolver->recording;
    size_t first = recording->captures.count;
    if (resolver->spool->samples.count == 0)
        return recording_add_capture(recording, &stackpulse_format, resolver->path);
    binaries_init(&resolver->binaries, resolver->spool, &recording->options);
    for (size_t done = 0; done < resolver->spool->samples.count;)
        done += add_process(resolver, done);
    binaries_release(&resolver->binaries);
    return recording->captures.items[first];
}

static void read_samples(struct stream *stream, struct spool *spool, struct resolver *resolver)
{
    spool_decode(spool, stream);
    VEC_SORT(spool->samples, pid);
    const char *kallsyms = resolver->recording->options.kallsyms;
    bool is_other_boot = kallsyms && !kallsyms_fits(resolver);
    if (is_other_boot)
        ranges_release(&resolver->kernel);
    struct capture *first = add_captures(resolver);
    note_ending(first, spool, stream);
    if (is_other_boot)
        capture_add_problem(first, "binary_mismatch", 1, NULL_INT,
                            "no names from %s, which does not match the recording: most kernel "
                            "addresses are outside its functions, so it is from another boot",
                            kallsyms);
}

static bool read_spool(struct stream *stream, const char *path, struct recording *recording,
                       struct error *err)
{
    struct spool spool = {0};
    struct resolver resolver = {&spool, path, recording};
    const char *kallsyms = recording->options.kallsyms;
    bool ok = check_version(stream_peek(stream, SPOOL_MAGIC_BYTES), err) &&
              (!kallsyms || kallsyms_read(&resolver.kernel, kallsyms, err));
    if (ok)
        read_samples(stream, &spool, &resolver);
    ranges_release(&resolver.kernel);
    spool_release(&spool);
    return ok;
}

const struct reader stackpulse_reader = {recognises, read_spool};
