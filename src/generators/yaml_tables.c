/*
 * Prints the C source that defines builtin_yamls[] (see text/yaml.h) for the files named. It runs
 * on the machine that builds t9, so it uses nothing but libyaml. The files may have aliases, but no
 * merge keys.
 */
#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <yaml.h>

static bool is_null(const yaml_node_t *scalar)
{
    const char *text = (const char *)scalar->data.scalar.value;
    return scalar->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (!*text || strcmp(text, "~") == 0 || strcmp(text, "null") == 0);
}

/* Two question marks could start a trigraph. */
static void print_string(const yaml_char_t *text)
{
    putchar('"');
    for (; *text; text++)
        printf(isprint(*text) && !strchr("\"\\?", *text) ? "%c" : "\\%03o", *text);
    putchar('"');
}

/* libyaml numbers the nodes from 1, and gives an alias the number of its anchor's node. */
static void print_entries(const yaml_node_t *node, int file)
{
    int count = 0;
    printf(", .entries.items = (struct yaml_entry *)(const struct yaml_entry[]){");
    if (node->type == YAML_SEQUENCE_NODE) {
        for (const yaml_node_item_t *item = node->data.sequence.items.start;
             item < node->data.sequence.items.top; item++, count++)
            printf("{0, file%d + %d}, ", file, *item - 1);
    } else {
        for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
             pair < node->data.mapping.pairs.top; pair++, count++)
            printf("{file%d + %d, file%d + %d}, ", file, pair->key - 1, file, pair->value - 1);
    }
    printf("%s}, .entries.count = %d", count ? "" : "{0}", count);
}

static void print_node(const yaml_node_t *node, const char *path, int file)
{
    printf("{.file = \"%s\", .line = %zu", path, node->start_mark.line + 1);
    if (node->type != YAML_SCALAR_NODE) {
        printf(", .kind = %s", node->type == YAML_SEQUENCE_NODE ? "YAML_LIST" : "YAML_MAP");
        print_entries(node, file);
    } else if (!is_null(node)) {
        printf(", .kind = YAML_TEXT, .text = ");
        print_string(node->data.scalar.value);
    }
    puts("},");
}

/* The first node is the root. */
static void print_document(const yaml_document_t *document, const char *path, int file)
{
    printf("static const struct yaml file%d[%td] = {\n", file,
           document->nodes.top - document->nodes.start);
    for (const yaml_node_t *node = document->nodes.start; node < document->nodes.top; node++)
        print_node(node, path, file);
    puts("};");
}

static bool print_file(const char *path, int file)
{
    yaml_parser_t parser;
    yaml_document_t document;
    FILE *source = yaml_parser_initialize(&parser) ? fopen(path, "rb") : NULL;
    if (!source) {
        perror(path);
        return false;
    }
    yaml_parser_set_input_file(&parser, source);
    bool ok = yaml_parser_load(&parser, &document);
    if (ok) {
        print_document(&document, path, file);
        yaml_document_delete(&document);
    } else {
        fprintf(stderr, "%s:%zu: not valid YAML: %s\n", path, parser.problem_mark.line + 1,
                parser.problem ? parser.problem : "out of memory");
    }
    yaml_parser_delete(&parser);
    fclose(source);
    return ok;
}

int main(int argc, char **argv)
{
    puts("#include \"text/yaml.h\"");
    for (int file = 1; file < argc; file++) {
        if (!print_file(argv[file], file))
            return 1;
    }
    puts("const struct yaml *const builtin_yamls[] = {");
    for (int file = 1; file < argc; file++)
        printf("file%d,\n", file);
    puts("0};");
    return fflush(stdout) != 0 || ferror(stdout);
}
