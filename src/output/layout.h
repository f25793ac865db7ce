/* Laying out text for a terminal. All of it escapes control characters. */
#pragma once

#include "containers/buf.h"
#include "containers/vec.h"

enum { PAGE_WIDTH = 100 };

/* Continues the current line with `text`, wrapping to lines indented by `indent`, and ends it. */
void layout_wrap(struct buf *out, const char *text, size_t indent);

/* `text` between the codes that turn a colour on and off, or plain when `code` is NULL. */
void layout_colour(struct buf *out, const char *code, const char *text);

#define COLOUR_BOLD "1"
#define COLOUR_DIM "2"
#define COLOUR_RED "1;31"
#define COLOUR_GREEN "1;32"
#define COLOUR_YELLOW "1;33"
#define COLOUR_CYAN "1;36"

struct aligned_column {
    size_t width;
    bool is_numeric; /* aligned right, and never clipped */
};

/* A table with aligned columns. Start zeroed, add the columns, then the cells row by row. */
struct aligned {
    VEC(struct aligned_column) columns;
    VEC(char *) cells; /* the first row is the headings */
};

void aligned_add_column(struct aligned *table, const char *heading);
void aligned_add_cell(struct aligned *table, const char *text, bool is_number);

/* Narrows the widest columns of text until a row fits. */
void aligned_fit(struct aligned *table, size_t width);

/* Row 0 is the headings. Ends the line. */
void aligned_add_row(struct buf *out, const struct aligned *table, size_t row);

void aligned_release(struct aligned *table);
