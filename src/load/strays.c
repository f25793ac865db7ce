#include "load/strays.h"

#include "containers/buf.h"
#include "input/members.h"
#include "readers/reader.h"
#include "text/regex.h"
#include "text/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

/* These three patterns match the shapes of file names: see shape_of(). */
#define WRAPPINGS "(\\.(gz|zst|xz|bz#|lz#|active|tmp|bak|old|part|#))+$"
#define TRACE_NAME                                                                                 \
    "(\\.(bin|trace|eventlog|fxt|spool|perf|db|tar|tgz|zip|#z)|trace\\.out|perf\\.(data|txt))$"
#define ENDING_OF_ANY_TEXT "^[^.]*$|\\.(txt|json|log)$"

/* Matches a page whose heading is an HTTP error, or a one-line error from a server. */
#define ERROR_PAGE                                                                                 \
    "(?isx) ^\\W* (?: <(?!svg).*?<(?:title|h1)>[^<]*? | (?=[^\\n]*\\s*$)(?:\\d{3}\\W[^\\n]*?|"     \
    "\"(?:error|message|detail)\"[^\\n]*?)? ) \\b(?:not\\ found|forbidden|unauthori[sz]ed|"        \
    "access\\ denied|bad\\ (?:gateway|request)|unavailable|gateway\\ time|server\\ error|"         \
    "sign\\ in)  |  ^(?:<\\?xml[^>]*>\\s*)?<Error>"

/* Where the first match starts, or SIZE_MAX. */
static size_t find(const char *pattern, const void *text, size_t length)
{
    struct error unused;
    struct regex *regex = mem_require(regex_new(pattern, &unused));
    size_t start = SIZE_MAX, matched;
    if (length > 0 && regex_search(regex, text, length) == REGEX_MATCH)
        regex_group(regex, 0, &start, &matched);
    regex_free(regex);
    return start;
}

static bool matches(const char *pattern, const struct buf *shape)
{
    return find(pattern, shape->data, shape->length) != SIZE_MAX;
}

const char *stray_disguise(struct bytes head)
{
#define STARTS_WITH(text) bytes_start_with(head, text, sizeof(text) - 1)
    if (STARTS_WITH("SQLite format 3"))
        return "a database, which must be the only input";
    if (STARTS_WITH("version https://git-lfs"))
        return "a Git LFS pointer; run 'git lfs pull'";
    if (STARTS_WITH("\0\0\0\0"))
        return "it starts with zeros, where a trace has its header";
#undef STARTS_WITH
    if (starts_archive(head))
        return "an archive under the name of a trace; rename it";
    if (find(ERROR_PAGE, head.data, MIN(head.length, READER_HEAD_BYTES)) != SIZE_MAX)
        return "a server's error page, not a trace; download it again";
    return NULL;
}

/* Returns the file name in lower case, with # for each number and without endings such as .gz:
 * "Run12.bin.gz" gives "run#.bin". */
static struct buf shape_of(const char *path)
{
    struct buf shape = {0};
    for (const char *at = path_last_part(path); *at; at++) {
        if (!isdigit((unsigned char)*at))
            buf_add_char(&shape, (char)tolower((unsigned char)*at));
        else if (!isdigit((unsigned char)at[1]))
            buf_add_char(&shape, '#');
    }
    size_t wrappings = find(WRAPPINGS, shape.data, shape.length);
    buf_truncate(&shape, MIN(wrappings, shape.length));
    return shape;
}

static const char *ending_of(const struct buf *shape)
{
    const char *dot = strrchr(buf_string(shape), '.');
    return dot ? dot : "";
}

bool stray_has_trace_name(const char *path)
{
    struct buf shape = shape_of(path);
    bool has_name = matches(TRACE_NAME, &shape) && !text_ends_with(path, ".active");
    buf_release(&shape);
    return has_name;
}

void strays_add(struct strays *strays, const char *path, const char *cause, enum stray_kind kind)
{
    VEC_PUSH(strays->files, mem_copy_string(path), mem_copy_string(cause), kind);
}

void strays_note_trace(struct strays *strays, const char *path)
{
    struct buf shape = shape_of(path);
    interner_add(&strays->trace_shapes, buf_string(&shape), shape.length);
    interner_add(&strays->trace_endings, ending_of(&shape), strlen(ending_of(&shape)));
    interner_add(&strays->trace_directories, path, (size_t)(path_last_part(path) - path));
    buf_release(&shape);
}

/*
 * A recorder that has only just opened its next segment has written nothing to it yet. JDK 11
 * leaves a chunk of its repository empty until it closes it.
 */
static bool is_unstarted_segment(const struct strays *strays, const struct stray *stray)
{
    size_t directory_length = (size_t)(path_last_part(stray->path) - stray->path);
    bool is_chunk = fnmatch("????_??_??_??_??_??*.jfr", path_last_part(stray->path), 0) == 0;
    return stray->kind == STRAY_EMPTY && (is_chunk || text_ends_with(stray->path, ".active")) &&
           interner_find(&strays->trace_directories, stray->path, directory_length);
}

bool stray_is_lost_trace(const struct strays *strays, const struct stray *stray)
{
    if (stray->kind == STRAY_LOST)
        return true;
    if (*path_last_part(stray->path) == '.' || is_unstarted_segment(strays, stray))
        return false;
    struct buf shape = shape_of(stray->path);
    const char *ending = ending_of(&shape);
    bool ends_alike = interner_find(&strays->trace_endings, ending, strlen(ending));
    bool is_lost =
        stray->kind == STRAY_DISGUISED || matches(TRACE_NAME, &shape) ||
        interner_find(&strays->trace_shapes, buf_string(&shape), shape.length) ||
        (ends_alike && (stray->kind != STRAY_OTHER || !matches(ENDING_OF_ANY_TEXT, &shape))) ||
        (!*ending && stray->kind == STRAY_UNOPENED);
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
    interner_release(&strays->trace_endings);
    interner_release(&strays->trace_directories);
}
