#include "readers/calltrace/frames.h"

/* Returns the functions at an address, innermost first, or `recorded` if no binary has any. */
static symbol_list resolve(struct frame_maker *maker, uint64_t address, struct symbol recorded)
{
    struct strings *strings = maker->capture->strings;
    symbol_list found = {0};
    VEC_EACH (binary, maker->binaries) {
        elf_resolve(binary->file, address - binary->bias, strings, &found);
        VEC_EACH (symbol, found) {
            symbol->address = recorded.address;
            symbol->module = binary->path;
        }
        if (found.count > 0)
            break;
    }
    if (found.count == 0) {
        recorded.origin = strings_add(strings, recorded.name ? "recorder" : "address");
        VEC_ADD(found, recorded);
    }
    return found;
}

/* Inlined functions share the key of their host. Repeats of them are dropped later. */
static uint64_t key_for_place(struct frame_maker *maker, uint64_t address, struct symbol recorded)
{
    symbol_list found = resolve(maker, address, recorded);
    uint64_t key = capture_frame_key(maker->capture, found.items[--found.count]);
    VEC_EACH (inlined, found) {
        inlined->key = key;
        VEC_ADD(maker->capture->symbols, *inlined);
    }
    VEC_RELEASE(found);
    return key;
}

static uint64_t key_for_entry(struct frame_maker *maker, const struct traced_function *function)
{
    int32_t line = function->line > 0 && function->line <= INT32_MAX ? (int32_t)function->line : 0;
    symbol_list found = resolve(maker, function->address,
                                (struct symbol){.address = function->address,
                                                .name = function->name,
                                                .file = function->file,
                                                .function_line = line});
    struct symbol entry = *VEC_LAST(found);
    VEC_RELEASE(found);
    entry.line = entry.function_line;
    entry.col = 0;
    entry.flags = strings_add(maker->capture->strings,
                              entry.flags ? "function_entry," LINKED_LIBRARY : "function_entry");
    return capture_frame_key(maker->capture, entry);
}

uint64_t frame_for_function(struct frame_maker *maker, uint32_t function)
{
    uint64_t key = map_get(&maker->function_keys, function);
    if (!key) {
        key = key_for_entry(maker, session_function(maker->session, function));
        map_put(&maker->function_keys, function, (uint32_t)key);
    }
    return key;
}

uint64_t frame_for_call_site(struct frame_maker *maker, const struct traced_call *call)
{
    if (!call->call_site || session_was_inlined(maker->session, call))
        return 0;
    uint64_t key = map_get(&maker->site_keys, call->call_site);
    if (!key) {
        key = frame_for_return(maker, (struct backtrace_frame){.address = call->call_site});
        map_put(&maker->site_keys, call->call_site, (uint32_t)key);
    }
    return key;
}

/* A return address is just after its call, and may be on another line or in another function. */
uint64_t frame_for_return(struct frame_maker *maker, struct backtrace_frame frame)
{
    return key_for_place(
        maker, frame.address - 1,
        (struct symbol){.address = frame.address, .name = frame.name, .module = frame.module});
}

uint64_t frame_for_instruction(struct frame_maker *maker, uint64_t address)
{
    return key_for_place(maker, address, (struct symbol){.address = address});
}

str_id frame_name(const struct frame_maker *maker, uint64_t key)
{
    const struct symbol *symbol = interner_get(&maker->capture->frame_keys, (uint32_t)key).bytes;
    return symbol->name;
}

void frame_maker_release(struct frame_maker *maker)
{
    binaries_close(&maker->binaries);
    map_release(&maker->function_keys);
    map_release(&maker->site_keys);
}
