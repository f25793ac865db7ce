#include "load/strays.h"

#include "containers/buf.h"
#include "readers/reader.h"
#include "text/text.h"

#include <ctype.h>
#include <string.h>

/* Names are matched by their shape: see shape_of(). */
static const char *const wrappings[] = {".gz",  ".zst", ".xz",  ".bz#",  ".lz#", ".active",
                                        ".tmp", ".bak", ".old", ".part", ".#",   NULL};

static const char *const trace_endings[] = {".bin",     ".trace",    ".eventlog", ".fxt", ".spool",
                                            ".perf",    "perf.data", "perf.txt",  ".db",  ".sqlite",
                                            ".sqlite#", ".tar",      ".tgz",      ".txz", ".tbz#",
                                            ".tzst",    ".zip",      ".#z",       NULL};

static const char *const note_endings[] = {".md",  ".log",  ".txt",   ".out",   ".err",   ".rst",
                                           ".csv", ".html", ".xml",   ".yaml",  ".yml",   ".toml",
                                           ".sh",  ".png",  ".jpg",   ".svg",   ".pdf",   ".lock",
                                           ".pid", ".map",  "readme", "stdout", "stderr", NULL};

const char *stray_disguise(struct bytes head)
{
#define MAGIC(offset, text) offset, text, sizeof(text) - 1
    static const char archive[] = "an archive under the name of a trace; rename it";
    static const char foreign[] = "packed in a way that t9 does not read; unpack it first";
    static const char twice[] = "compressed twice; decompress it first";
    static const struct {
        size_t offset;
        const char *magic;
        size_t length;
        const char *what;
    } disguises[] = {
        {MAGIC(0, "SQLite format 3"), "a database, which must be the only input"},
        {MAGIC(0, "version https://git-lfs"), "a Git LFS pointer; run 'git lfs pull'"},
        {MAGIC(0, "\0\0\0\0"), "it starts with zeros, where a trace has its header"},
        {MAGIC(0, "PK\3\4"), archive},
        {MAGIC(257, "ustar"), archive},
        {MAGIC(0, "\x28\xb5\x2f\xfd"), twice}, /* zstd */
        {MAGIC(0, "\3757zXZ"), twice},
        {MAGIC(4, "1AY&SY"), twice},             /* bzip2 */
        {MAGIC(0, "\x04\x22\x4d\x18"), foreign}, /* lz4 */
        {MAGIC(0, "7z\xbc\xaf"), foreign},
        {MAGIC(0, "\x1f\x8b"), twice},
    };
#undef MAGIC
    for (size_t i = 0; i < COUNT_OF(disguises); i++) {
        if (bytes_hold(head, disguises[i].offset, disguises[i].magic, disguises[i].length))
            return disguises[i].what;
    }
    return NULL;
}

static const char *ending_of(const char *text, const char *const *endings)
{
    while (*endings && !text_ends_with(text, *endings))
        endings++;
    return *endings;
}

/* In lower case, with # for each number and no wrappings: "Run12.bin.gz" gives "run#.bin". */
static struct buf shape_of(const char *path)
{
    struct buf shape = {0};
    for (const char *at = path_last_part(path); *at; at++) {
        if (!isdigit((unsigned char)*at))
            buf_add_char(&shape, (char)tolower((unsigned char)*at));
        else if (!isdigit((unsigned char)at[1]))
            buf_add_char(&shape, '#');
    }
    for (const char *ending; (ending = ending_of(buf_string(&shape), wrappings));)
        buf_truncate(&shape, shape.length - strlen(ending));
    return shape;
}

void strays_add(struct strays *strays, const char *path, const char *cause, enum stray_kind kind)
{
    VEC_PUSH(strays->files, mem_copy_string(path), mem_copy_string(cause), kind);
}

void strays_note_trace(struct strays *strays, const char *path)
{
    struct buf shape = shape_of(path);
    interner_add(&strays->trace_shapes, buf_string(&shape), shape.length);
    interner_add(&strays->trace_stems, buf_string(&shape), strcspn(buf_string(&shape), "."));
    interner_add(&strays->trace_directories, path, (size_t)(path_last_part(path) - path));
    buf_release(&shape);
}

/* A recorder that has only just opened its next segment has written nothing to it yet. */
static bool is_unstarted_segment(const struct strays *strays, const struct stray *stray)
{
    size_t directory_length = (size_t)(path_last_part(stray->path) - stray->path);
    return stray->kind == STRAY_EMPTY && text_ends_with(stray->path, ".active") &&
           interner_find(&strays->trace_directories, stray->path, directory_length);
}

bool stray_is_lost_trace(const struct strays *strays, const struct stray *stray)
{
    if (stray->kind == STRAY_LOST)
        return true;
    if (*path_last_part(stray->path) == '.' || is_unstarted_segment(strays, stray))
        return false;
    struct buf shape = shape_of(stray->path);
    const char *name = buf_string(&shape);
    bool is_suspect =
        stray->kind == STRAY_SUSPECT ||
        (stray->kind == STRAY_EMPTY && (text_ends_with(stray->path, ".gz") ||
                                        interner_find(&strays->trace_stems, name, shape.length)));
    bool is_lost = reader_expects(stray->path) || ending_of(name, trace_endings) ||
                   interner_find(&strays->trace_shapes, name, shape.length) ||
                   (is_suspect && !ending_of(name, note_endings));
    buf_release(&shape);
    return is_lost;
}

void strays_release(struct strays *strays)
{
    VEC_EACH (stray, strays->files) {
        mem_free(stray->path);
        mem_free(stray->cause);
    }
    VEC_RELEASE(strays->files);
    interner_release(&strays->trace_shapes);
    interner_release(&strays->trace_stems);
    interner_release(&strays->trace_directories);
}
