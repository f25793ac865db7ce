# make            build build/t9
# make deps       install the libraries that are missing
# make demo       analyze a sample trace
# make test       run the tests
# make test-page  drive the HTML report in Chromium (needs `make deps-dev`)
# make bench      time the commands; takes EVENTS=N or INPUT=PATH, RUNS=N and ANALYZE_JS=PATH
# make lint       check formatting and run the linters (needs `make deps-dev`)
#
# CFLAGS, CPPFLAGS, LDFLAGS and CC are yours. WERROR=1 makes warnings errors, and
# SANITIZE=address,undefined builds with sanitizers; give such a build a BUILD folder of its own.

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

# Optional libraries are used where they are installed. ISAL=, LIBDW= and LIBIBERTY= build without.
ISAL ?= $(shell $(PKG_CONFIG) --exists libisal && echo libisal)
LIBDW ?= $(shell $(PKG_CONFIG) --exists libdw && echo libdw)
LIBIBERTY ?= $(shell $(CC) -E -include libiberty/demangle.h - </dev/null >/dev/null 2>&1 && echo -liberty)
PACKAGES = sqlite3 zlib yaml-0.1 libpcre2-8 $(ISAL) $(LIBDW)
OPTIONAL = $(if $(ISAL),-DHAVE_ISAL) $(if $(LIBDW),-DHAVE_LIBDW) $(if $(LIBIBERTY),-DHAVE_LIBIBERTY)

# The libraries are probed once, at first use, which is after `make deps` has installed them.
# Tables are reached both as typed rows and generically, and sums of a damaged trace's durations may wrap.
T9_CFLAGS = $(eval T9_CFLAGS := $(PROBED_CFLAGS))$(T9_CFLAGS)
PROBED_CFLAGS = -std=c11 -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_DARWIN_C_SOURCE -D_FILE_OFFSET_BITS=64 \
	-iquote src -pthread -fno-strict-aliasing -fwrapv $(OPTIONAL) \
	$(shell $(PKG_CONFIG) --cflags $(PACKAGES))
WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wvla -Wno-unused-parameter -Wno-missing-field-initializers -Wno-missing-braces \
	$(if $(WERROR),-Werror)
SANITIZERS = $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
COMPILE = $(CC) $(T9_CFLAGS) $(TEST_CFLAGS) $(WARNINGS) $(SANITIZERS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(SANITIZERS) $(CFLAGS) $(LDFLAGS)
LIBS = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) $(LIBIBERTY) -lm -pthread

SOURCES := $(sort $(shell find src -name '*.c'))
EMBEDDED := $(sort $(wildcard analyzers/*.yaml analyzers/*.sql analyzers/*/* schemas/*.sql schemas/*.yaml \
	src/page/assets/*))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/embedded_files.o
LIBRARY_OBJECTS := $(filter-out $(BUILD)/src/main.o,$(OBJECTS))

TEST_SOURCES := $(sort $(wildcard tests/*.c tests/support/*.c))
TEST_OBJECTS := $(TEST_SOURCES:%.c=$(BUILD)/%.o)

C_FILES := $(sort $(shell find src -name '*.[ch]') $(wildcard tests/*.[ch] tests/*/*.[ch]))
PAGE_TOOLS := tests/browser/node_modules/.package-lock.json

.PHONY: all deps deps-dev demo test test-page bench lint format clean
.DELETE_ON_ERROR:

all: $(BUILD)/t9

deps:
	@sh .ci/deps.sh

deps-dev:
	@sh .ci/deps.sh dev

# With `make -j deps demo`, nothing is compiled until the libraries are there.
$(OBJECTS) $(TEST_OBJECTS): | $(filter deps deps-dev,$(MAKECMDGOALS))

$(BUILD)/t9: $(OBJECTS)
	@echo "LINK $@"
	@$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -c -o $@ $<

# The folders are listed so that removing a file rebuilds it too.
$(BUILD)/embedded_files.c: src/base/embed.sh $(EMBEDDED) $(sort $(dir $(EMBEDDED)))
	@mkdir -p $(@D)
	@sh src/base/embed.sh $(EMBEDDED) > $@

$(BUILD)/embedded_files.o: $(BUILD)/embedded_files.c
	@$(COMPILE) -c -o $@ $<

demo: $(BUILD)/t9
	$(BUILD)/t9 analyze samples/faulty.bin

$(TEST_OBJECTS): TEST_CFLAGS = -iquote tests $(shell $(PKG_CONFIG) --cflags cmocka)

$(BUILD)/run-tests: $(TEST_OBJECTS) $(LIBRARY_OBJECTS)
	@$(LINK) -o $@ $^ $(LIBS) $(shell $(PKG_CONFIG) --libs cmocka)

# ONLY='*delay*' runs fewer tests. UPDATE_GOLDEN=1 rewrites the expected files.
test: $(BUILD)/t9 $(BUILD)/run-tests
	T9=$(abspath $(BUILD)/t9) $(BUILD)/run-tests $(if $(ONLY),'$(ONLY)')

$(BUILD)/tests/bench/%.o: TEST_CFLAGS = -iquote tests

$(BUILD)/generate: $(addprefix $(BUILD)/tests/,bench/generate.o support/trace.o support/wire.o) $(LIBRARY_OBJECTS)
	@$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/run-bench: $(BUILD)/tests/bench/bench.o $(LIBRARY_OBJECTS)
	@$(LINK) -o $@ $^ $(LIBS)

EVENTS = 2000000
RUNS = 5
INPUT = $(BUILD)/bench/$(EVENTS)-events

$(BUILD)/bench/%-events: tests/bench/generate.c | $(BUILD)/generate
	@rm -rf $@ $@.part && mkdir -p $@.part
	$(BUILD)/generate $* 1 $@.part
	@mv $@.part $@

bench: $(BUILD)/t9 $(BUILD)/run-bench $(INPUT)
	@mkdir -p $(BUILD)/bench/scratch
	@$(BUILD)/run-bench $(BUILD)/t9 $(INPUT) $(BUILD)/bench/scratch $(RUNS) $(ANALYZE_JS)

$(PAGE_TOOLS): tests/browser/package-lock.json
	cd tests/browser && npm ci --ignore-scripts --no-audit --no-fund --loglevel error

test-page: $(BUILD)/t9 $(PAGE_TOOLS)
	T9=$(abspath $(BUILD)/t9) node --test tests/browser/page.test.mjs

lint: $(PAGE_TOOLS)
	@clang-format --dry-run --Werror $(C_FILES)
	@printf '%s\n' $(filter %.c,$(C_FILES)) | \
		xargs -P $$(getconf _NPROCESSORS_ONLN) -I {} clang-tidy --quiet {} -- $(T9_CFLAGS) -iquote tests 2>/dev/null
	shellcheck .ci/run $(wildcard .ci/*.sh src/*/*.sh samples/*.sh samples/*/*.sh tests/*/*.sh)
	yamllint --strict -c .ci/yamllint.yaml analyzers schemas
	sh .ci/lint-samples.sh
	sh .ci/lint-page.sh

format:
	@clang-format -i $(C_FILES)

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(TEST_OBJECTS:.o=.d)
