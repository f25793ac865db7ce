#include "text/frame_name.h"

#include "text/text.h"

#include <inttypes.h>

void name_frame(struct buf *out, const char *symbol, const char *module, const uint64_t *address)
{
    if (symbol || (!module && !address)) {
        buf_add_string(out, symbol ? symbol : "[unknown]");
        return;
    }
    if (module)
        buf_add_string(out, path_last_part(module));
    if (address)
        buf_printf(out, "%s0x%" PRIx64, module ? "+" : "", *address);
}
