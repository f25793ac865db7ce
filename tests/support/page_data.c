#include "support/page_data.h"

#include <zlib.h>

const char *data_of(const char *page)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    enum { MOST_BYTES = 32 << 20 };
    struct buf *deflated = new_buf(), *json = new_buf();
    uint32_t bits = 0, held = 0;
    for (const char *at = strchr(strstr(page, "id=\"data\""), '>') + 1; strchr(digits, *at); at++) {
        bits = bits << 6 | (uint32_t)(strchr(digits, *at) - digits);
        held += 6;
        if (held >= 8)
            buf_add_char(deflated, (char)(bits >> (held -= 8)));
    }
    uLongf length = MOST_BYTES;
    buf_repeat(json, ' ', length);
    assert_int_equal(
        uncompress((Bytef *)json->data, &length, (Bytef *)deflated->data, deflated->length), Z_OK);
    buf_truncate(json, length);
    return json->data;
}
