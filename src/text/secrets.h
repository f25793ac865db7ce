/*
 * Masks secrets by the rules of schemas/secrets.yaml. Whatever shows text from a trace, other than
 * `t9 sql` and `t9 import`, passes it through here before it is shortened. Any thread may call.
 */
#pragma once

#include "containers/buf.h"

#include <stdbool.h>

#define SECRET_MASK "[masked]"

/* Is told of each piece of text that is masked. */
struct secret_listener {
    void (*hear)(void *context, const char *secret, size_t length);
    void *context;
};

/* For a name, a message or JSON, which stays valid. Appends it, masked. */
void secrets_mask(struct buf *out, const char *text);

/* For one field's value, which is masked whole under a secret's key. The listener may be NULL. */
void secrets_mask_field(struct buf *out, const char *key, const char *value,
                        const struct secret_listener *listener);

/* For a word of the command line. In FIELD=VALUE, the value runs to its end, spaces and all. */
void secrets_mask_argument(struct buf *out, const char *argument);
