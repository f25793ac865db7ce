#include "readers/stackpulse/frames.h"

#include "base/limits.h"
#include "symbols/perf_map.h"
#include "text/text.h"

#include <inttypes.h>
#include <string.h>

/* Such as python3.13t or libpython3.12.so.1.0, but no extension module. */
static bool is_python_runtime(const char *path)
{
    const char *name = path_last_part(path);
    if (text_starts_with(name, "lib"))
        name += strlen("lib");
    if (!text_starts_with(name, "python"))
        return false;
    const char *version = name + strlen("python");
    const char *rest = version + strspn(version, "0123456789.dmt");
    return !*rest || (rest[-1] == '.' && text_starts_with(rest, "so"));
}

static bool is_eval_loop(const char *name)
{
    return name && (strstr(name, "PyEval_EvalFrame") || text_starts_with(name, "_TAIL_CALL_"));
}

static void add_native(struct process_stacks *stacks, const struct spool_mapping *mapping,
                       uint64_t address, symbol_list *found)
{
    struct strings *strings = stacks->capture->strings;
    binaries_resolve(&stacks->resolver->binaries, stacks->capture, mapping, address, found);
    VEC_EACH (function, *found) {
        if (is_python_runtime(strings_get(strings, function->module)))
            function->flags =
                strings_add(strings, is_eval_loop(strings_get(strings, function->name))
                                         ? "python_runtime,eval_loop,hidden"
                                         : "python_runtime,hidden");
    }
}

static struct symbol unnamed(struct strings *strings, const char *module, uint64_t address)
{
    return (struct symbol){.address = address,
                           .module = strings_add(strings, module),
                           .origin = strings_add(strings, "address")};
}

static struct symbol kernel_symbol(const struct process_stacks *stacks, uint64_t address)
{
    struct strings *strings = stacks->capture->strings;
    const struct named_range *function = ranges_find(&stacks->resolver->kernel, address);
    struct symbol symbol =
        unnamed(strings, function && function->module ? function->module : "[kernel]", address);
    if (function) {
        symbol.name = symbol_name_add(strings, function->name);
        symbol.origin = strings_add(strings, "kallsyms");
    }
    return symbol;
}

static struct symbol registered_symbol(struct strings *strings, const struct spool_mapping *mapping,
                                       uint64_t address)
{
    const struct named_range *function = ranges_find(&mapping->jit_symbols, address);
    struct symbol symbol = unnamed(strings, mapping->path, address - mapping->start);
    symbol.flags = strings_add(strings, "jit");
    if (function) {
        symbol.name = symbol_name_add(strings, function->name);
        symbol.origin = strings_add(strings, "gdb_jit");
    }
    return symbol;
}

static void seek_perf_map(struct process_stacks *stacks)
{
    const struct resolver *resolver = stacks->resolver;
    int64_t pid = stacks->capture->process.pid;
    stacks->sought_perf_map = true;
    const struct spool *spool = resolver->spool;
    struct recorded_process process = {resolver->path, pid, spool->start_ns, spool->end_ns,
                                       spool->wall_offset_ns};
    struct buf refusal = {0};
    bool found =
        perf_map_read(&stacks->perf_map, &resolver->recording->options, &process, &refusal);
    if (!found && refusal.length > 0)
        capture_add_problem(
            stacks->capture, "binary_mismatch", 1, NULL_INT,
            "no names from %s; if it is this process's, name its folder with --perf-maps",
            refusal.data);
    else if (!found)
        capture_add_problem(stacks->capture, "unresolved", 1, NULL_INT,
                            "no names for code outside any file: if a runtime wrote perf-%" PRId64
                            ".map, name its folder with --perf-maps",
                            pid);
    buf_release(&refusal);
}

static struct symbol generated_symbol(struct process_stacks *stacks, uint64_t address)
{
    struct strings *strings = stacks->capture->strings;
    if (!stacks->sought_perf_map)
        seek_perf_map(stacks);
    const struct named_range *entry = ranges_find(&stacks->perf_map, address);
    if (!entry)
        return unnamed(strings, NULL, address);
    struct symbol symbol = perf_map_symbol(strings, entry->name);
    symbol.address = address;
    symbol.flags = strings_add(strings, "jit");
    return symbol;
}

static struct symbol truncation(struct strings *strings)
{
    return (struct symbol){.name = strings_add(strings, "[truncated stack]"),
                           .flags = strings_add(strings, "truncated")};
}

static void add_user(struct process_stacks *stacks, uint32_t frame_id, symbol_list *found)
{
    const struct spool *spool = stacks->resolver->spool;
    struct strings *strings = stacks->capture->strings;
    uint64_t address = spool->frames.items[frame_id].address;
    const struct spool_mapping *mapping =
        spool_mapping_of(spool, frame_id, stacks->capture->process.pid);
    if (mapping && mapping->is_jit)
        VEC_ADD(*found, registered_symbol(strings, mapping, address));
    else if (!mapping || mapping_is_anonymous(mapping))
        VEC_ADD(*found, generated_symbol(stacks, address));
    else if (mapping_is_file(mapping))
        add_native(stacks, mapping, address, found);
    else /* such as [vdso] */
        VEC_ADD(*found, unnamed(strings, mapping->path, mapping_offset_of(mapping, address)));
}

static void add_key_run(struct process_stacks *stacks, uint32_t frame_id)
{
    const struct spool_frame *frame = &stacks->resolver->spool->frames.items[frame_id];
    symbol_list found = {0};
    if (frame->kind == SPOOL_USER_FRAME)
        add_user(stacks, frame_id, &found);
    else if (frame->kind == SPOOL_KERNEL_FRAME)
        VEC_ADD(found, kernel_symbol(stacks, frame->address));
    else
        VEC_ADD(found, truncation(stacks->capture->strings));
    map_put(&stacks->key_runs, frame_id, (uint32_t)stacks->frame_keys.count + 1);
    VEC_EACH (symbol, found)
        VEC_ADD(stacks->frame_keys, capture_frame_key(stacks->capture, *symbol));
    VEC_ADD(stacks->frame_keys, 0);
    VEC_RELEASE(found);
}

static void extend_chain(struct process_stacks *stacks, uint32_t frame_id)
{
    if (!map_get(&stacks->key_runs, frame_id))
        add_key_run(stacks, frame_id);
    for (size_t i = map_get(&stacks->key_runs, frame_id) - 1; stacks->frame_keys.items[i]; i++)
        VEC_ADD(stacks->chain, stacks->frame_keys.items[i]);
}

uint32_t process_stacks_chain(struct process_stacks *stacks, uint32_t leaf)
{
    uint32_t chain_id = map_get(&stacks->chains, leaf);
    if (chain_id)
        return chain_id;
    const struct spool_node *nodes = stacks->resolver->spool->nodes.items;
    struct capture *capture = stacks->capture;
    stacks->chain.count = 0;
    uint32_t node = leaf;
    for (int depth = 0; node != SPOOL_NONE && depth < DEEPEST_SPOOL_STACK; depth++) {
        extend_chain(stacks, nodes[node].frame);
        node = nodes[node].parent;
    }
    if (node != SPOOL_NONE)
        VEC_ADD(stacks->chain, capture_frame_key(capture, truncation(capture->strings)));
    chain_id =
        recording_add_chain(stacks->resolver->recording, stacks->chain.items, stacks->chain.count);
    map_put(&stacks->chains, leaf, chain_id);
    return chain_id;
}

void process_stacks_release(struct process_stacks *stacks)
{
    map_release(&stacks->chains);
    map_release(&stacks->key_runs);
    VEC_RELEASE(stacks->frame_keys);
    VEC_RELEASE(stacks->chain);
    ranges_release(&stacks->perf_map);
}
