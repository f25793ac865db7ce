/*
 * The recorder names its segments trace.N.bin, with .active while one is open and
 * .gz once it is compressed. Copies in S3 are named EPOCH-N.bin.gz, and one process
 * spreads over many directories there, each of which names its boot id.
 */
#include "readers/dial9/dial9.h"
#include "readers/dial9/reading.h"
#include "text/regex.h"
#include "text/text.h"

#include <stdlib.h>
#include <string.h>

/* Groups: the name of the series, and the segment's number. */
#define SEGMENT "^(.*/(?:[^/]+\\.|(?=\\d+-)))(?:(?<=/)\\d+-)?(\\d{1,18})\\.bin(?:\\.gz|\\.active)*$"

/* Captures the boot id, or the instance in the oldest layout, which has no boot id. */
#define S3_BOOT_ID "(?|/boot=([^/]+)|/\\d{4}-\\d\\d-\\d\\d/\\d{4}/.+/([^/]+))/\\d+-\\d+\\.bin[^/]*$"

/* Groups: the service and the instance. */
#define S3_ORIGIN                                                                                  \
    "(?|.*/service=([^/]+)/(?:.+/)?instance=(.+)/boot=[^/]+"                                       \
    "|.*/\\d{4}-\\d\\d-\\d\\d/\\d{4}/([^/]+)/(.+))/\\d+-\\d+\\.bin[^/]*$"

/* Resolves as much of the path as exists. The directories inside an archive stay as they are. */
char *absolute_path(const char *path)
{
    char *directory = mem_copy_string(path), *resolved = NULL, *slash;
    while (!resolved && (slash = strrchr(directory, '/'))) {
        *slash = '\0';
        resolved = realpath(*directory ? directory : "/", NULL);
    }
    const char *rest = resolved ? path + strlen(directory) + 1 : path;
    if (!resolved)
        resolved = realpath(".", NULL);
    struct buf absolute = {0};
    buf_printf(&absolute, "%s/%s", resolved ? resolved : "", rest);
    free(resolved);
    mem_free(directory);
    return buf_detach(&absolute);
}

static str_id matched_group(struct strings *strings, const char *pattern, const char *path,
                            unsigned group)
{
    struct error unused;
    struct regex *regex = mem_require(regex_new(pattern, &unused));
    size_t start, length;
    str_id text = 0;
    if (regex_matches(regex, path) && regex_group(regex, group, &start, &length))
        text = strings_add_text(strings, path + start, length);
    regex_free(regex);
    return text;
}

static str_id origin_in(struct strings *strings, const char *path)
{
    str_id service = matched_group(strings, S3_ORIGIN, path, 1);
    if (!service)
        return 0;
    str_id instance = matched_group(strings, S3_ORIGIN, path, 2);
    struct buf both = {0};
    buf_printf(&both, "%s/%s", strings_get(strings, service), strings_get(strings, instance));
    str_id origin = strings_add(strings, buf_string(&both));
    buf_release(&both);
    return origin;
}

bool dial9_names_sealed_segment(const char *path)
{
    if (!strstr(path, ".bin") || text_ends_with(path, ".active"))
        return false;
    struct error unused;
    struct regex *regex = mem_require(regex_new(SEGMENT, &unused));
    bool matches = regex_matches(regex, path);
    regex_free(regex);
    return matches;
}

struct segment_name segment_name_from_path(struct strings *strings, const char *path)
{
    char *absolute = absolute_path(path);
    struct segment_name name = {.series = matched_group(strings, SEGMENT, absolute, 1),
                                .number = NULL_INT};
    if (name.series) {
        str_id number = matched_group(strings, SEGMENT, absolute, 2);
        name.number = strtoll(strings_get(strings, number), NULL, 10);
        name.boot_id = matched_group(strings, S3_BOOT_ID, absolute, 1);
    }
    if (name.boot_id)
        name.origin[ORIGIN_OF_PATH] = origin_in(strings, absolute);
    mem_free(absolute);
    return name;
}
