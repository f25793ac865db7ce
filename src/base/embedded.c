#include "base/embedded.h"

#include "text/text.h"

#include <stdlib.h>

const struct embedded_file *embedded_file(const char *path)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        if (text_equal(file->path, path))
            return file;
    }
    abort();
}
