#include "readers/calltrace/binary.h"

/* Each look-up by name scans the symbol table, and a rebuild moves many functions. */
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

/* Returns the address of the main thread's outermost function if it has no name, or else 0. That
 * function is main(), unless exit() ran another. */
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

/* Neighbouring functions can share a demangled name, but the symbol table lacks such names. */
static bool is_mid_function(const struct binary *binary, uint64_t address, struct strings *strings)
{
    str_id name = function_at(binary, address, strings);
    uint64_t start;
    return name && name == function_at(binary, address - 1, strings) &&
           elf_address_of(binary->file, strings_get(strings, name), &start);
}

/* Returns the reason why the binary cannot be used, or NULL. */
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

/* A file that the user did not name may well be absent. */
static void add_binary(binary_list *binaries, const struct session *session,
                       struct capture *capture, const char *path, bool is_named)
{
    struct binary binary = {.file = elf_open(path), .path = strings_add(session->strings, path)};
    const char *objection = place(&binary, session);
    if (!objection) {
        VEC_ADD(*binaries, binary);
        return;
    }
    if (binary.file || is_named)
        capture_add_problem(capture, "binary_mismatch", 1, NULL_INT, "%s is not used: %s", path,
                            objection);
    elf_close(binary.file);
}

binary_list binaries_open(const struct session *session, const struct read_options *options,
                          struct capture *capture)
{
    binary_list binaries = {0};
    for (size_t i = 0; i < options->binary_count; i++)
        add_binary(&binaries, session, capture, options->binaries[i], true);
    if (options->binary_count == 0 && session->executable) {
        char *path = elf_locate(options, strings_get(session->strings, session->executable));
        add_binary(&binaries, session, capture, path, false);
        mem_free(path);
    }
    return binaries;
}

void binaries_close(binary_list *binaries)
{
    VEC_EACH (binary, *binaries)
        elf_close(binary->file);
    VEC_RELEASE(*binaries);
}
