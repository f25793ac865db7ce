/*
 * A spool has no build ids. A file at the recorded path is checked by its inode and its age. A file
 * that the user names is a copy, so it can only be checked against the sampled offsets. A file that
 * is known to differ gives no names, since wrong names look just like right ones.
 */
#include "readers/stackpulse/binaries.h"

#include "text/text.h"
#include "text/units.h"

#include <string.h>
#include <sys/stat.h>

#define DELETED " (deleted)"

static struct binary *binary_of(struct binaries *binaries, const struct spool_mapping *mapping)
{
    size_t mapping_id = (size_t)(mapping - binaries->spool->mappings.items);
    return &binaries->list.items[binaries->of_mapping.items[mapping_id]];
}

/* Mappings share a binary if they have the same path and inode. */
static uint32_t add_binary(struct binaries *binaries, struct interner *identities,
                           const struct spool_mapping *mapping)
{
    size_t length = strlen(mapping->path);
    if (text_ends_with(mapping->path, DELETED))
        length -= strlen(DELETED);
    struct buf identity = {0};
    buf_add(&identity, &mapping->inode, sizeof mapping->inode);
    buf_add(&identity, mapping->path, length);
    uint32_t number = interner_add(identities, identity.data, identity.length);
    buf_release(&identity);
    if (number > binaries->list.count)
        VEC_PUSH(binaries->list, mem_copy_text(mapping->path, length), mapping->inode);
    return number - 1;
}

/* The user frame under a kernel frame is where the program was interrupted, and not a call. */
static void note_code_offsets(struct binaries *binaries)
{
    const struct spool *spool = binaries->spool;
    bool *is_call = mem_zeroed(spool->frames.count, sizeof *is_call);
    VEC_EACH (node, spool->nodes) {
        if (node->parent != SPOOL_NONE && spool->frames.items[node->frame].kind == SPOOL_USER_FRAME)
            is_call[spool->nodes.items[node->parent].frame] = true;
    }
    VEC_EACH (frame, spool->frames) {
        if (frame->mapping == SPOOL_NONE)
            continue;
        const struct spool_mapping *mapping = &spool->mappings.items[frame->mapping];
        struct binary *binary = binary_of(binaries, mapping);
        VEC_PUSH(binary->code_offsets, mapping_offset_of(mapping, frame->address),
                 is_call[frame - spool->frames.items]);
    }
    mem_free(is_call);
}

void binaries_init(struct binaries *binaries, const struct spool *spool,
                   const struct read_options *options)
{
    *binaries = (struct binaries){spool, options};
    struct interner identities = {0};
    VEC_EACH (mapping, spool->mappings)
        VEC_ADD(binaries->of_mapping, add_binary(binaries, &identities, mapping));
    interner_release(&identities);
    note_code_offsets(binaries);
}

void binaries_release(struct binaries *binaries)
{
    VEC_EACH (binary, binaries->list) {
        mem_free(binary->path);
        elf_close(binary->elf);
        VEC_RELEASE(binary->code_offsets);
        VEC_RELEASE(binary->functions);
        map_release(&binary->runs);
    }
    VEC_RELEASE(binaries->list);
    VEC_RELEASE(binaries->of_mapping);
}

static bool has_code_at_every_offset(const struct binary *binary)
{
    uint64_t address;
    VEC_EACH (code_offset, binary->code_offsets) {
        if (!elf_address_at_offset(binary->elf, code_offset->offset, &address))
            return false;
    }
    return true;
}

/* A rebuilt file often gets the inode of the one that it replaces. */
static bool is_newer_than(const struct stat *status, const struct spool *spool)
{
    return spool->wall_offset_ns != NULL_INT &&
           status->st_mtime > (spool->end_ns + spool->wall_offset_ns) / SECOND;
}

/*
 * Whether most return addresses follow a call instruction. A few do not even in the right file,
 * since a signal handler's caller was only interrupted.
 */
static bool callers_stand_at_calls(const struct binary *binary)
{
    size_t callers = 0;
    size_t strays = 0;
    VEC_EACH (code_offset, binary->code_offsets) {
        callers += code_offset->is_call;
        strays += code_offset->is_call && !elf_may_end_call(binary->elf, code_offset->offset);
    }
    return 4 * strays <= callers;
}

static void reject(struct binary *binary, struct capture *capture, const char *path,
                   const char *reason)
{
    capture_add_problem(capture, "binary_mismatch", 1, NULL_INT,
                        "no names from %s, which does not match the recording: %s", path, reason);
    elf_close(binary->elf);
    binary->elf = NULL;
}

static void check_identity(const struct spool *spool, struct binary *binary,
                           struct capture *capture, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || binary->inode != status.st_ino)
        reject(binary, capture, path,
               "it has another inode; if it is the same build, name it with --binary or --sysroot");
    else if (is_newer_than(&status, spool))
        reject(binary, capture, path,
               "it was written after the recording; name the recorded build with --binary");
}

static void check_contents(struct binary *binary, struct capture *capture, const char *path)
{
    if (!has_code_at_every_offset(binary))
        reject(binary, capture, path, "it has no code where some samples were taken");
    else if (!callers_stand_at_calls(binary))
        capture_add_problem(capture, "binary_mismatch", 1, NULL_INT,
                            "names from %s are probably wrong: it has no calls where the recorded "
                            "file had, so it seems to be another build",
                            path);
}

static void seek(const struct binaries *binaries, struct binary *binary, struct capture *capture)
{
    char *path = elf_locate(binaries->options, binary->path);
    binary->was_sought = true;
    binary->elf = elf_open(path);
    if (!binary->elf)
        capture_add_problem(capture, "unresolved", 1, NULL_INT, "no names from %s: %s", path,
                            elf_open_advice);
    else if (binary->inode && !elf_is_named(binaries->options, binary->path))
        check_identity(binaries->spool, binary, capture, path);
    else
        check_contents(binary, capture, path);
    mem_free(path);
}

static void add_run(struct binary *binary, uint64_t offset, struct strings *strings)
{
    size_t first = binary->functions.count;
    uint64_t address;
    if (binary->elf && elf_address_at_offset(binary->elf, offset, &address))
        elf_resolve(binary->elf, address, strings, &binary->functions);
    if (binary->functions.count == first)
        VEC_PUSH(binary->functions, .origin = strings_add(strings, "address"));
    VEC_EACH_FROM (function, binary->functions, first) {
        function->module = strings_add(strings, binary->path);
        function->address = offset;
    }
    map_put(&binary->runs, offset, (uint32_t)first + 1);
}

void binaries_resolve(struct binaries *binaries, struct capture *capture,
                      const struct spool_mapping *mapping, uint64_t address, symbol_list *found)
{
    struct binary *binary = binary_of(binaries, mapping);
    uint64_t offset = mapping_offset_of(mapping, address);
    if (!binary->was_sought)
        seek(binaries, binary, capture);
    if (!map_get(&binary->runs, offset))
        add_run(binary, offset, capture->strings);
    VEC_EACH_FROM (function, binary->functions, map_get(&binary->runs, offset) - 1) {
        VEC_ADD(*found, *function);
        if (function->inline_depth == 0)
            break;
    }
}
