/* The manual against the program. */
#include "support/test.h"

#include <stdlib.h>

TEST(the_table_reference_is_what_the_schema_prints)
{
    const char *path = project_path("docs/tables.md");
    const char *page =
        textf("# Tables\n\nThis page is the output of `t9 schema --format markdown`.\n\n%s",
              output_of(T9("schema", "--format", "markdown")));
    if (getenv("UPDATE_GOLDEN"))
        write_text(path, page);
    assert_text(buf_string(read_file(path)), page);
}

TEST(the_readme_shows_real_output)
{
    const char *start = strstr(buf_string(read_file(project_path("README.md"))), "```text\n");
    assert_non_null(start);
    start += strlen("```text\n");
    /* Its last line names the file by its place in the project. */
    const char *shown = textf("%.*s", (int)(strstr(start, "   t9 explain") - start), start);
    assert_contains(output_of(T9("analyze", sample_recording("faulty.bin"))), shown);
}
