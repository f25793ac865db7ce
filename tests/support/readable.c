#include "support/readable.h"

#include "support/page_data.h"

#include <zlib.h>

const char *readable(const char *path)
{
    struct buf *text = new_buf();
    gzFile file = gzopen(path, "rb");
    for (int c; (c = gzgetc(file)) >= 0;)
        buf_add_char(text, (char)(c ? c : ' '));
    gzclose(file);
    if (strstr(buf_string(text), "id=\"data\">"))
        buf_add_string(text, data_of(text->data));
    return buf_string(text);
}
