#include "model/strings.h"

#include "text/text.h"

#include <string.h>

str_id strings_add_text(struct strings *strings, const char *text, size_t length)
{
    if (text_skip_ascii(text, text + length) == text + length)
        return interner_add(&strings->interner, text, length);
    struct buf valid = {0};
    text_add_valid(&valid, text, length);
    str_id id = interner_add(&strings->interner, buf_string(&valid), valid.length);
    buf_release(&valid);
    return id;
}

str_id strings_add(struct strings *strings, const char *string)
{
    return string ? strings_add_text(strings, string, strlen(string)) : 0;
}

str_id strings_find(const struct strings *strings, const char *text, size_t length)
{
    return interner_find(&strings->interner, text, length);
}

void strings_release(struct strings *strings)
{
    interner_release(&strings->interner);
}
