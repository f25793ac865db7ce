#include "text/frame_name.h"

#include <inttypes.h>
#include <string.h>

void name_frame(struct buf *out, const char *symbol, const char *module, const uint64_t *address)
{
    if (symbol || (!module && !address)) {
        buf_add_string(out, symbol ? symbol : "[unknown]");
        return;
    }
    if (module)
        buf_add_string(out, strrchr(module, '/') ? strrchr(module, '/') + 1 : module);
    if (address)
        buf_printf(out, "%s0x%" PRIx64, module ? "+" : "", *address);
}
