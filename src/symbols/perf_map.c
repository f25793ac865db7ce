#include "symbols/perf_map.h"

#include "symbols/elf.h"
#include "text/text.h"
#include "text/units.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#define PYTHON_PREFIX "py::"

/* START LENGTH NAME */
static void add_line(struct ranges *map, char *line)
{
    uint64_t start;
    uint64_t length;
    if (take_hex_field(&line, &start) && take_hex_field(&line, &length) && *line)
        ranges_add(map, start, start + length, line, NULL);
}

enum place { PLACE_NAMED, PLACE_BESIDE_RECORDING, PLACE_TEMPORARY };

static bool is_shared(const char *directory)
{
    struct stat status;
    return stat(*directory ? directory : ".", &status) == 0 && status.st_mode & S_IWOTH &&
           status.st_mode & S_ISVTX;
}

static bool read_from(struct ranges *map, const char *directory, enum place place,
                      const struct recorded_process *process, struct buf *refusal)
{
    struct buf path = {0};
    buf_add_string(&path, directory);
    if (!text_ends_with(directory, "/"))
        buf_separate(&path, "/");
    buf_printf(&path, "perf-%" PRId64 ".map", process->pid);
    struct stat status;
    struct error unused;
    bool found = stat(path.data, &status) == 0 && S_ISREG(status.st_mode);
    bool is_beside = place == PLACE_BESIDE_RECORDING;
    bool needs_proof = is_beside ? is_shared(directory) : place == PLACE_TEMPORARY;
    const char *doubt =
        found && needs_proof ? shared_map_doubt(path.data, process, is_beside) : NULL;
    if (doubt && refusal->length == 0)
        buf_printf(refusal, "%s, which %s", path.data, doubt);
    found = found && !doubt && ranges_read_lines(map, path.data, add_line, &unused);
    buf_release(&path);
    return found;
}

static bool read_from_archive(struct ranges *map, const char *directory, int64_t pid,
                              const struct read_options *options)
{
    struct buf path = {0};
    buf_printf(&path, "%sperf-%" PRId64 ".map", directory, pid);
    bool found = options->read_member && options->read_member(path.data, &map->text);
    if (found)
        ranges_add_lines(map, add_line);
    buf_release(&path);
    return found;
}

bool perf_map_read(struct ranges *map, const struct read_options *options,
                   const struct recorded_process *process, struct buf *refusal)
{
    if (options->perf_map_directory)
        return read_from(map, options->perf_map_directory, PLACE_NAMED, process, refusal);
    const char *path = process->recording_path;
    char *beside = mem_copy_text(path, (size_t)(path_last_part(path) - path));
    bool found = read_from(map, beside, PLACE_BESIDE_RECORDING, process, refusal) ||
                 read_from_archive(map, beside, process->pid, options) ||
                 read_from(map, "/tmp", PLACE_TEMPORARY, process, refusal);
    mem_free(beside);
    return found;
}

bool is_perf_map_path(const char *path)
{
    const char *name = path_last_part(path);
    if (!text_starts_with(name, "perf-"))
        return false;
    const char *pid = name + strlen("perf-");
    size_t digits = strspn(pid, "0123456789");
    return digits > 0 && text_equal(pid + digits, ".map");
}

/* Parses FUNCTION:FILE[:LINE]. An entry covers a whole function, so LINE is its first line. */
static struct symbol python_symbol(struct strings *strings, const char *text)
{
    size_t name_length = strcspn(text, ":");
    struct symbol symbol = {.name = strings_add_text(strings, text, name_length),
                            .language = strings_add(strings, "python")};
    const char *file = text + name_length + (text[name_length] == ':');
    size_t file_length = strlen(file);
    const char *colon = strrchr(file, ':');
    int64_t line;
    if (colon && integer_parse(colon + 1, &line) && line >= 0 && line <= INT32_MAX) {
        symbol.function_line = (int32_t)line;
        file_length = (size_t)(colon - file);
    }
    if (file_length > 0)
        symbol.file = strings_add_text(strings, file, file_length);
    return symbol;
}

bool is_python_entry(const char *name)
{
    return text_starts_with(name, PYTHON_PREFIX);
}

struct symbol perf_map_symbol(struct strings *strings, const char *name)
{
    struct symbol symbol = is_python_entry(name)
                               ? python_symbol(strings, name + strlen(PYTHON_PREFIX))
                               : (struct symbol){.name = symbol_name_add(strings, name)};
    symbol.origin = strings_add(strings, "perf_map");
    return symbol;
}
