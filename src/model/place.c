#include "model/place.h"

#include "text/shorten.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void frame_label_add(struct buf *out, const char *symbol, const char *file, int64_t line)
{
    shorten_symbol(out, symbol);
    if (!file)
        return;
    buf_add_string(out, " (");
    shorten_path(out, file);
    if (line > 0)
        buf_printf(out, ":%" PRId64, line);
    buf_add_char(out, ')');
}

void place_add(struct buf *out, const struct place *place, const struct vocabulary *vocabulary)
{
    if (place->symbol) {
        frame_label_add(out, place->symbol, place->file, place->line);
    } else if (place->spawn_loc) {
        const char *lead = place->tasks > 1 ? "the tasks spawned at " : "the task spawned at ";
        reworded_add(out, lead, strlen(lead), vocabulary->nouns);
        shorten_path(out, place->spawn_loc);
    }
}

size_t location_file_length(const char *location)
{
    const char *suffix = location + strlen(location);
    for (int parts = 0; parts < 2; parts++) {
        const char *digits = suffix;
        while (digits > location && digits[-1] >= '0' && digits[-1] <= '9')
            digits--;
        if (digits == suffix || digits == location || digits[-1] != ':')
            break;
        suffix = digits - 1;
    }
    return (size_t)(suffix - location);
}

int64_t location_line(const char *location)
{
    const char *suffix = location + location_file_length(location);
    return *suffix ? strtoll(suffix + 1, NULL, 10) : 0;
}
