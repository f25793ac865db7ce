#include "readers/perf/raw.h"

#include "containers/buf.h"
#include "readers/perf/words.h"
#include "text/text.h"

#include <stdio.h>
#include <sys/stat.h>

/* These follow struct perf_file_header and HEADER_DIR_FORMAT in perf's util/header.h. */
enum { FEATURES_OFFSET = 72, HEADER_BYTES = 104, DIRECTORY_FEATURE = 24 };

bool is_perf_data(struct bytes head)
{
    return starts_with(head, "PERFILE2") || starts_with(head, "2ELIFREP");
}

bool heads_directory(struct bytes head)
{
    bool is_big_endian = starts_with(head, "2");
    /* What perf wrote to a pipe has a shorter header, whose size follows the magic number. */
    if (!is_perf_data(head) || head.length < HEADER_BYTES ||
        head.data[is_big_endian ? 15 : 8] != HEADER_BYTES)
        return false;
    size_t byte = is_big_endian ? 7 - DIRECTORY_FEATURE / 8 : DIRECTORY_FEATURE / 8;
    return head.data[FEATURES_OFFSET + byte] >> DIRECTORY_FEATURE % 8 & 1;
}

bool is_part_of_perf_directory(const char *path)
{
    const char *name = path_last_part(path);
    struct bytes digits = {(const uint8_t *)name, strlen(name)};
    int64_t number;
    if (!drop_prefix(&digits, "data.") || !parse_decimal(digits, &number))
        return false;
    struct buf header = {0};
    buf_printf(&header, "%.*sdata", (int)(name - path), path);
    struct stat status; /* opening a pipe would wait for its writer */
    FILE *file = stat(header.data, &status) == 0 && S_ISREG(status.st_mode)
                     ? fopen(header.data, "rb")
                     : NULL;
    buf_release(&header);
    if (!file)
        return false;
    uint8_t head[HEADER_BYTES];
    size_t length = fread(head, 1, sizeof head, file);
    fclose(file);
    return heads_directory((struct bytes){head, length});
}
