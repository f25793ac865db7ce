/*
 * Names and source lines from ELF files, through libdw. In a build without it, no file opens.
 *
 * Functions that the compiler or linker merged get the name of any one of them, and [vdso] frames
 * get none. A file with only debug sections cannot stand in for its program.
 */
#pragma once

#include "model/capture.h"

struct elf_file;

typedef VEC(struct symbol) symbol_list;

/* Judges by the file's name alone. */
bool is_shared_library(const char *path);

/*
 * Where the file that a recording names is to be found here: a --binary of the same name,
 * or else the path under --sysroot, or else the path itself. The caller frees it.
 */
char *elf_locate(const struct read_options *options, const char *recorded_path);

/* Whether an option says where that file is. */
bool elf_is_named(const struct read_options *options, const char *recorded_path);

/* NULL for anything but a regular ELF file. */
struct elf_file *elf_open(const char *path);
void elf_close(struct elf_file *file);

/* What to tell the user when a file does not open. */
extern const char elf_open_advice[];

/* Addresses here are those of the file's symbol table. False if no code is at that offset. */
bool elf_address_at_offset(struct elf_file *file, uint64_t offset, uint64_t *address);

/* Whether the byte at an offset can be the last of a call. True for an unknown instruction set. */
bool elf_may_end_call(struct elf_file *file, uint64_t offset);

/* The address of a function, by its name as it is in the symbol table. */
bool elf_address_of(struct elf_file *file, const char *name, uint64_t *address);

bool elf_starts_function(struct elf_file *file, uint64_t address);

/* `digits` are hexadecimal. Older versions of perf pad a short id with zeros. */
bool elf_has_build_id(struct elf_file *file, const char *digits);

/* The flag of a frame whose code is known to be from a library that was linked into the program. */
#define LINKED_LIBRARY "linked_library"

/*
 * Appends the functions at an address, innermost first, or nothing if none is known. Sets
 * their name, file, line, col, function_line, inline_depth, origin and flags.
 */
void elf_resolve(struct elf_file *file, uint64_t address, struct strings *strings,
                 symbol_list *found);

/* Maps the id of each function's name that is among `strings` to one of these. */
enum { ONLY_LINKED = 1, NOT_ONLY_LINKED };
struct map elf_find_linked(struct elf_file *file, const struct strings *strings);

/* C++ and Rust names are demangled where the build has libiberty; any other is kept. */
str_id symbol_name_add(struct strings *strings, const char *name);

/* The id that symbol_name_add() would give, or 0 if that name is not among the strings. */
str_id symbol_name_find(const struct strings *strings, const char *name);

/* For --version. */
extern const char symbol_libraries[];
