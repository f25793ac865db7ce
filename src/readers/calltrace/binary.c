#include "readers/calltrace/binary.h"

/* Each look-up by name scans the symbol table, and a rebuild moves far more than a few functions.
 */
enum { MOST_FUNCTIONS_CHECKED = 256, PAGE_BYTES = 4096 };

static uint32_t functions_to_check(const struct session *session)
{
    return (uint32_t)MIN(session->functions.entries.count, MOST_FUNCTIONS_CHECKED);
}

static bool bias_from(const struct binary *binary, const char *name, uint64_t recorded,
                      uint64_t *bias)
{
    uint64_t address;
    if (!name || !recorded || !elf_address_of(binary->file, name, &address))
        return false;
    *bias = recorded - address;
    return true;
}

/* The main thread's outermost function, if it has no name. It is main() unless exit() ran another.
 */
static uint64_t likely_main(const struct session *session)
{
    VEC_EACH (call, session->calls) {
        if (call->function && !call->parent &&
            session->threads.items[call->thread].id == session->pid) {
            const struct traced_function *function = session_function(session, call->function);
            return function->name ? 0 : function->address;
        }
    }
    return 0;
}

/* A name that the file lacks does not count as a mismatch: it may be a library's, or demangled. */
static const char *find_bias(struct binary *binary, const struct session *session)
{
    bool is_found = false;
    for (uint32_t id = 1; id <= functions_to_check(session); id++) {
        const struct traced_function *function = session_function(session, id);
        uint64_t bias;
        if (!bias_from(binary, strings_get(session->strings, function->name), function->address,
                       &bias))
            continue;
        if (bias % PAGE_BYTES != 0 || (is_found && bias != binary->bias))
            return "its functions are not where the recording has them";
        binary->bias = bias;
        is_found = true;
    }
    if (is_found)
        return NULL;
    if (bias_from(binary, "main", likely_main(session), &binary->bias) &&
        binary->bias % PAGE_BYTES == 0)
        return NULL;
    return "it has no function that the recording names (for names, link with -rdynamic and "
           "record with CALLTRACE_CAPTURE_ARGS=1)";
}

static str_id function_at(const struct binary *binary, uint64_t address, struct strings *strings)
{
    symbol_list found = {0};
    elf_resolve(binary->file, address, strings, &found);
    str_id name = found.count > 0 ? VEC_LAST(found)->name : 0;
    VEC_RELEASE(found);
    return name;
}

/* Neighbours can share a name once it is demangled, but then the symbol table does not have it. */
static bool is_mid_function(const struct binary *binary, uint64_t address, struct strings *strings)
{
    str_id name = function_at(binary, address, strings);
    uint64_t start;
    return name && name == function_at(binary, address - 1, strings) &&
           elf_address_of(binary->file, strings_get(strings, name), &start);
}

/* Why the binary cannot be used, or NULL. */
static const char *place(struct binary *binary, const struct session *session)
{
    if (!binary->file)
        return "it cannot be read as an ELF file";
    const char *objection = find_bias(binary, session);
    for (uint32_t id = 1; !objection && id <= functions_to_check(session); id++) {
        uint64_t address = session_function(session, id)->address - binary->bias;
        if (is_mid_function(binary, address, session->strings))
            objection = "its functions do not start where the recorded ones do";
    }
    return objection;
}

struct binary binary_open(const struct session *session, const struct read_options *options,
                          struct capture *capture)
{
    const char *recorded = strings_get(session->strings, session->executable);
    char *path = options->binary_count == 1 ? mem_copy_string(options->binaries[0])
                 : recorded                 ? elf_locate(options, recorded)
                                            : NULL;
    struct binary binary = {.file = path ? elf_open(path) : NULL,
                            .path = strings_add(session->strings, path)};
    const char *objection = place(&binary, session);
    if (!path && options->binary_count > 1)
        capture_add_problem(capture, "binary_mismatch", 1, NULL_INT,
                            "the recording does not name its executable; give only one --binary");
    else if (objection && (binary.file || options->binary_count == 1))
        capture_add_problem(capture, "binary_mismatch", 1, NULL_INT, "%s is not used: %s", path,
                            objection);
    mem_free(path);
    if (!objection)
        return binary;
    elf_close(binary.file);
    return (struct binary){0};
}
