# Turns schemas/tables.sql and schemas/views.sql into C. The first says what its words mean.
# With -v part=header it writes the enums and row structs, and otherwise what model/table.h declares.

function fail(cause) {
    printf "%s:%d: %s\n", FILENAME, FNR, cause > "/dev/stderr"
    failed = 1
    exit 1
}

function quoted(text) {
    gsub(/["\\]/, "\\\\&", text)
    return "\"" text "\""
}

# `rest` holds what is left of the line. take() removes its next word, and accept() those given.
function take(    word) {
    if (!match(rest, /[^ ]+ */))
        fail("a word is missing")
    word = substr(rest, 1, RLENGTH)
    rest = substr(rest, RLENGTH + 1)
    sub(/ +$/, "", word)
    return word
}

function accept(words) {
    if (index(rest, words " ") != 1)
        return 0
    rest = substr(rest, length(words) + 1)
    sub(/^ +/, "", rest)
    return 1
}

function take_since(otherwise,    version) {
    version = accept("SINCE") ? take() + 0 : otherwise
    if (version > newest)
        newest = version
    return version
}

function define_type(name, c_type, size, descriptor) {
    c_types[name] = c_type
    sizes[name] = size
    descriptors[name] = descriptor
}

function parse_enum(    name, prefix, value, values, names) {
    name = take()
    prefix = accept("PREFIX") ? take() : toupper(name)
    if (!accept("AS ENUM"))
        fail("AS ENUM is missing")
    while (rest != "") {
        value = take()
        values = values "    " prefix "_" toupper(value) (values ? "" : " = 1") ",\n"
        names = names quoted(value) ", "
    }
    header = header "enum " name " {\n" values "};\nextern const char *const " name "_names[];\n\n"
    source = source "const char *const " name "_names[] = {" names "NULL};\n\n"
    define_type(name, "label", 1, "STORED_LABEL, .labels = " name "_names")
}

function begin_table(is_rollup) {
    table = take()
    if (!accept("OF"))
        fail("OF and the name of the row struct are missing")
    row = take()
    table_since = take_since(1)
    kind = is_rollup ? "ROLLUP" : "BASE"
    table_traits = ".meaning = " quoted(comment) ", .since = " table_since ", .is_rollup = " is_rollup
    column_count = 0
    columns = ""
    split("", fields)
}

function reference(tie) {
    return ", .tie = " tie ", .target = &tables[TABLE_" take() "]"
}

function window_part(    part_name) {
    part_name = tolower(take())
    table_traits = table_traits ", .window." part_name " = &" table "_columns[" column_count "]"
    return part_name
}

function parse_column(meaning,    name, type, traits, rank, since, place) {
    name = take()
    type = take()
    if (!(type in c_types))
        fail("unknown type " type)
    if (meaning == "")
        fail(name " has no comment")
    rank = sizes[type]
    since = table_since
    while (rest != "") {
        if (accept("PRIVATE")) {
            fields[rank] = fields[rank] "    " c_types[type] " " name ";\n"
            return
        }
        if (column_count == 0 && accept("PRIMARY KEY"))
            table_traits = table_traits ", .has_key = true"
        else if (accept("NOT NULL"))
            traits = traits ", .is_required = true"
        else if (accept("REFERENCES"))
            traits = traits reference("TIE_REFERENCES")
        else if (accept("NARROWED BY"))
            traits = traits reference("TIE_NARROWED_BY")
        else if (accept("OWNED BY"))
            traits = traits reference("TIE_OWNED_BY")
        else if (accept("ASIDE"))
            rank = ASIDE
        else if (accept("FILLED BY"))
            traits = traits ", .fill = " declare_filler(take())
        else if (accept("WINDOW"))
            rank = window_part() == "start" ? FIRST : rank
        else if (rest ~ /^SINCE /)
            since = take_since()
        else
            fail("unexpected " take())
    }
    fields[rank] = fields[rank] "    " c_types[type] " " name ";\n"
    place = "offsetof(struct " row ", " name ")"
    if (rank == ASIDE) {
        place = "ASIDE_" name
        asides = asides place ", "
        traits = traits ", .aside_key = " table "_columns"
    }
    columns = columns "    {" quoted(name) ", " place ", " descriptors[type] \
        traits ", .since = " since ", .meaning = " quoted(meaning) "},\n"
    column_count++
}

function declare_filler(name) {
    source = source "void " name "(struct model *model);\n\n"
    return name
}

# The widest fields come first, so that none needs padding.
function end_table() {
    header = header "struct ROW_LAYOUT " row " {\n" fields[FIRST] fields[8] fields[4] fields[2] fields[1] "};\n\n"
    source = source "static const struct column " table "_columns[] = {\n" columns "};\n\n"
    lists[kind] = lists[kind] " \\\n    X(" table ", " row ")"
    entries = entries "    [TABLE_" table "] = {" quoted(table) ", offsetof(struct model, " table \
        "), sizeof(struct " row "), " table "_columns, " column_count ", " table_traits "},\n"
    if (column_count > most_columns)
        most_columns = column_count
    table = ""
}

function begin_view() {
    view = take()
    views = views "    {" quoted(view) ", " quoted(comment) ", " take_since(1) ",\n"
}

function continue_view(line,    is_last) {
    is_last = sub(/;$/, "", line)
    views = views "     " quoted(line) (is_last ? "},\n" : " \"\\n\"\n")
    if (is_last)
        view = ""
}

BEGIN {
    FIRST = "first"
    ASIDE = "aside"
    define_type("INT64", "int64_t", 8, "STORED_INT64")
    define_type("TIME", "int64_t", 8, "STORED_INT64, .is_time = true")
    define_type("INT32", "int32_t", 4, "STORED_INT32")
    define_type("INT16", "int16_t", 2, "STORED_INT16")
    define_type("FLAG", "int8_t", 1, "STORED_INT8")
    define_type("ID", "row_id", 4, "STORED_ID")
    define_type("TEXT", "str_id", 4, "STORED_TEXT")
    define_type("PAYLOAD", "str_id", 4, "STORED_TEXT, .is_payload = true")
}

view { continue_view($0); next }
/^$/ { comment = ""; next }
/^--/ { comment = comment (comment ? " " : "") substr($0, 4); next }

{
    at = index($0, " -- ")
    rest = (at ? substr($0, 1, at) : $0) " "
    gsub(/[(),;]/, " ", rest)
    sub(/^ +/, "", rest)
    if (table && rest == "")
        end_table()
    else if (table)
        parse_column(at ? substr($0, at + 4) : "")
    else if (accept("CREATE TYPE"))
        parse_enum()
    else if (accept("CREATE TABLE"))
        begin_table(0)
    else if (accept("CREATE ROLLUP"))
        begin_table(1)
    else if (accept("CREATE VIEW"))
        begin_view()
    else
        fail("unexpected " take())
}

END {
    if (failed)
        exit 1
    print "/* Made by src/model/tables.awk from schemas/tables.sql. */"
    if (part == "header") {
        print "#pragma once\n\n" header
        print "enum { SCHEMA_VERSION = " newest ", MOST_COLUMNS = " most_columns " };\n"
        print "enum aside { " asides "ASIDE_COUNT };\n"
        print "#define BASE_TABLES(X)" lists["BASE"] "\n"
        print "#define ROLLUP_TABLES(X)" lists["ROLLUP"]
    } else {
        print "#include \"model/table.h\"\n\n" source
        print "const struct table tables[TABLE_COUNT + 1] = {\n" entries "};\n"
        print "const struct table_view table_views[] = {\n" views "    {NULL},\n};"
    }
}
