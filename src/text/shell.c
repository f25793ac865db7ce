#include "text/shell.h"

#include "text/secrets.h"

#include <ctype.h>
#include <string.h>

static bool needs_quotes(const char *word)
{
    for (; *word; word++) {
        if (!isalnum((unsigned char)*word) && !strchr("_-./=:,+@%", *word))
            return true;
    }
    return false;
}

void shell_add_word(struct buf *out, const char *argument)
{
    struct buf masked = {0};
    secrets_mask(&masked, argument);
    const char *word = buf_string(&masked);
    const char *quote = needs_quotes(word) ? "'" : "";
    buf_separate(out, " ");
    buf_printf(out, "%s%s", quote, word[0] == '-' && word[1] ? "./" : "");
    for (; *word; word++) {
        if (*word == '\'')
            buf_add_string(out, "'\\''");
        else
            buf_add_char(out, *word);
    }
    buf_add_string(out, quote);
    buf_release(&masked);
}
