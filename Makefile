# make            build build/t9
# make deps       install the libraries that are missing
# make demo       analyze a sample trace
# make test       run the tests
# make install    install under PREFIX (/usr/local) and DESTDIR; `make uninstall` undoes it
# make dist       pack the source as build/t9-VERSION.tar.gz
# make deb        build a Debian package in build/
# make test-asan  run the tests under AddressSanitizer and UndefinedBehaviorSanitizer
# make test-tsan  run the tests of threaded code under ThreadSanitizer
# make test-page  drive the HTML report in Chromium and Firefox (needs `make deps-dev`)
# make test-install  try the installation, the completions and the packages (needs `make deps-dev`)
# make test-spark  run the Spark job in local mode (needs Java 17, and installs PySpark in build/)
# make test-spark-cluster  run it on a small cluster that loses a worker, and on a failing file system
# make test-spark-s3  run it against an S3 server (also needs mvn, and SeaweedFS's weed)
# make coverage   run the tests, and list the lines of src/ that they reach (needs gcc and gcovr)
# make bench      time the commands; takes EVENTS=N or INPUT, SMALL_INPUT, FLEET_INPUT, GO_TRACE and RUNS=N
# make bench-fleet  time fleets of up to 1,000 processes
# make fuzz       run the libFuzzer targets (needs clang and its runtime); takes FUZZ=NAME and FUZZ_SECONDS=N
# make fuzz-coverage  say how much of each parser the corpus of `make fuzz` reaches (needs llvm-cov)
# make lint       check formatting and run the linters (needs `make deps-dev`)
#
# CFLAGS, CPPFLAGS, LDFLAGS and CC are yours. WERROR=1 makes warnings errors, and
# SANITIZE=address,undefined builds with sanitizers. A change of compiler, flags or libraries rebuilds
# all; BUILD names another folder to build in. QUICK=1 shortens the sanitizers' runs, the tarball's
# tests, the browser's crawl and the static analysis, as .ci/run does.
#
# A cross build runs two programs that it has built. Give it an EMULATOR, or else CC_FOR_BUILD=cc and
# NATIVE_T9=PATH, a build of the same source for this machine. With Debian's :arm64 libraries:
#
#   export PKG_CONFIG_LIBDIR=/usr/lib/aarch64-linux-gnu/pkgconfig
#   make CC=aarch64-linux-gnu-gcc EMULATOR=qemu-aarch64 DESTDIR=stage install
#
# For libraries in a sysroot, also set PKG_CONFIG_SYSROOT_DIR, CPPFLAGS and LDFLAGS.

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
INSTALL ?= install

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/t9
SPARKDIR ?= $(DATADIR)/t9
JFCDIR ?= $(DATADIR)/t9
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions
FISHDIR ?= $(DATADIR)/fish/vendor_completions.d

VERSION := $(shell sed -n 's/.*T9_VERSION "\(.*\)"/\1/p' src/version.h)

# Optional libraries are used where they are installed. ISAL=, LIBDW= and LIBIBERTY= build without.
ISAL ?= $(shell $(PKG_CONFIG) --exists libisal && echo libisal)
LIBDW ?= $(shell $(PKG_CONFIG) --exists libdw && echo libdw)
LIBIBERTY ?= $(shell echo 'int main(void) { return 0; }' | $(CC) $(CPPFLAGS) $(LDFLAGS) \
	-include libiberty/demangle.h -x c - -liberty -o /dev/null 2>/dev/null && echo -liberty)
PACKAGES = sqlite3 zlib yaml-0.1 libpcre2-8 libutf8proc libarchive libedit $(ISAL) $(LIBDW)
OPTIONAL = $(if $(ISAL),-DHAVE_ISAL) $(if $(LIBDW),-DHAVE_LIBDW) $(if $(LIBIBERTY),-DHAVE_LIBIBERTY)

# The libraries are probed once, at first use, which is after `make deps` has installed them.
# Tables are reached both as typed rows and generically, and sums of a damaged trace's durations may wrap.
T9_CFLAGS = $(eval T9_CFLAGS := $(PROBED_CFLAGS))$(T9_CFLAGS)
PROBED_CFLAGS = -std=c11 -D_XOPEN_SOURCE=700 -D_DEFAULT_SOURCE -D_DARWIN_C_SOURCE -D_FILE_OFFSET_BITS=64 \
	-iquote src -iquote $(BUILD) -pthread -fno-strict-aliasing -fwrapv $(OPTIONAL) \
	$(shell $(PKG_CONFIG) --cflags $(PACKAGES))
WARNINGS = -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wvla -Wno-unused-parameter -Wno-missing-field-initializers -Wno-missing-braces \
	$(if $(WERROR),-Werror)
SANITIZERS = $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
COMPILE = $(CC) $(T9_CFLAGS) $(WARNINGS) $(SANITIZERS) $(CPPFLAGS) $(CFLAGS) $(TEST_CFLAGS) -MMD -MP
LINK = $(CC) $(SANITIZERS) $(CFLAGS) $(LDFLAGS)
LIBS = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) $(LIBIBERTY) -lm -pthread \
	$(if $(filter Darwin,$(shell uname)),-liconv)

SOURCES := $(sort $(filter-out src/generators/%,$(shell find src -name '*.c')))
EMBEDDED := $(sort $(wildcard analyzers/*.yaml analyzers/*.sql analyzers/*/* schemas/indexes.sql schemas/*.yaml \
	schemas/libraries/* schemas/fleet.sql src/fleet/*.sql src/export/svg.js src/page/assets/* src/commands/assets/*))
DOCS := README.md $(sort $(shell find docs -type f))
GENERATED := $(addprefix $(BUILD)/,embedded_files.o generated_tables.o generated_yamls.o)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(GENERATED)
LIBRARY_OBJECTS := $(filter-out $(BUILD)/src/main.o,$(OBJECTS))

TEST_SOURCES := $(sort $(shell find tests -name '*_test.c') $(wildcard tests/support/*.c))
TEST_OBJECTS := $(TEST_SOURCES:%.c=$(BUILD)/%.o)

C_FILES := $(sort $(shell find src tests -name node_modules -prune -o -name '*.[ch]' -print))
PAGE_TOOLS := tests/browser/node_modules/.package-lock.json

.PHONY: install uninstall dist deb test-install test-spark test-spark-cluster test-spark-s3 fuzz fuzz-coverage FORCE
.PHONY: all deps deps-dev demo test test-asan test-tsan test-page coverage bench bench-fleet format clean
.PHONY: downloads lint lint-c lint-scripts lint-samples lint-page lint-spark
.DELETE_ON_ERROR:

all: $(BUILD)/t9

deps:
	@sh .ci/deps.sh

deps-dev:
	@sh .ci/deps.sh dev

# With `make -j deps demo`, nothing is compiled until the libraries are there.
$(BUILD)/settings: | $(filter deps deps-dev,$(MAKECMDGOALS))

# Every object depends on this file, which is rewritten only when what it holds has changed.
SETTINGS = $(subst ','\'',$(strip $(LINK) $(T9_CFLAGS) $(CPPFLAGS) $(LIBS)))
$(BUILD)/settings: FORCE
	@mkdir -p $(@D)
	@now='$(SETTINGS)'; [ "$$now" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$now" > $@

$(BUILD)/t9: $(OBJECTS)
	@echo "LINK $@"
	@$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/%.o: %.c $(BUILD)/settings
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -c -o $@ $<

# The folders are listed so that removing a file rebuilds it too.
$(BUILD)/embedded_files.c: src/base/embed.sh $(EMBEDDED) $(sort $(dir $(EMBEDDED)))
	@mkdir -p $(@D)
	@sh src/base/embed.sh $(EMBEDDED) > $@

# A cross build runs this under EMULATOR, or compiles it with CC_FOR_BUILD instead.
$(BUILD)/yaml-tables: src/generators/yaml_tables.c $(BUILD)/settings
	@$(if $(CC_FOR_BUILD),$(CC_FOR_BUILD) -o $@ $< -lyaml,$(CC) $(T9_CFLAGS) $(WARNINGS) $(CPPFLAGS) \
		$(CFLAGS) $(LDFLAGS) -o $@ $< $(shell $(PKG_CONFIG) --libs yaml-0.1))

$(BUILD)/generated_yamls.c: $(BUILD)/yaml-tables $(EMBEDDED) $(sort $(dir $(EMBEDDED)))
	@$(if $(CC_FOR_BUILD),,$(EMULATOR)) $< $(filter %.yaml,$(EMBEDDED)) > $@

SCHEMA := schemas/tables.sql schemas/views.sql
$(BUILD)/generated_rows.h $(BUILD)/generated_tables.c: src/model/tables.awk $(SCHEMA)
	@mkdir -p $(@D)
	@awk -v part=$(if $(filter %.h,$@),header,source) -f $< $(SCHEMA) > $@

$(BUILD)/settings lint-c: | $(BUILD)/generated_rows.h

$(GENERATED): %.o: %.c $(BUILD)/settings
	@$(COMPILE) -c -o $@ $<

demo: $(BUILD)/t9
	$(EMULATOR) $(BUILD)/t9 analyze samples/depot/pool.trace.gz

# t9 prints its own man page. A cross build runs it under EMULATOR, or runs a NATIVE_T9 instead.
$(BUILD)/t9.1: $(BUILD)/t9
	$(or $(NATIVE_T9),$(EMULATOR) $<) man > $@

install: $(BUILD)/t9 $(BUILD)/t9.1
	umask 022 && mkdir -p "$(DESTDIR)$(BINDIR)" "$(DESTDIR)$(MANDIR)/man1" "$(DESTDIR)$(SPARKDIR)" \
		"$(DESTDIR)$(JFCDIR)" "$(DESTDIR)$(BASHDIR)" "$(DESTDIR)$(ZSHDIR)" "$(DESTDIR)$(FISHDIR)"
	$(INSTALL) -m 755 $(BUILD)/t9 "$(DESTDIR)$(BINDIR)/t9"
	$(INSTALL) -m 644 $(BUILD)/t9.1 "$(DESTDIR)$(MANDIR)/man1/t9.1"
	$(INSTALL) -m 644 src/spark/t9_spark.py "$(DESTDIR)$(SPARKDIR)/t9_spark.py"
	$(INSTALL) -m 644 schemas/t9.jfc "$(DESTDIR)$(JFCDIR)/t9.jfc"
	$(INSTALL) -m 644 src/commands/assets/t9.bash "$(DESTDIR)$(BASHDIR)/t9"
	$(INSTALL) -m 644 src/commands/assets/t9.zsh "$(DESTDIR)$(ZSHDIR)/_t9"
	$(INSTALL) -m 644 src/commands/assets/t9.fish "$(DESTDIR)$(FISHDIR)/t9.fish"
	@for folder in $(sort $(dir $(DOCS))); do $(INSTALL) -d "$(DESTDIR)$(DOCDIR)/$$folder" || exit; done
	@for page in $(DOCS); do $(INSTALL) -m 644 $$page "$(DESTDIR)$(DOCDIR)/$$page" || exit; done

# Folders that other programs share are left.
uninstall:
	rm -f "$(DESTDIR)$(BINDIR)/t9" "$(DESTDIR)$(MANDIR)/man1/t9.1" "$(DESTDIR)$(SPARKDIR)/t9_spark.py" \
		"$(DESTDIR)$(BASHDIR)/t9" "$(DESTDIR)$(ZSHDIR)/_t9" "$(DESTDIR)$(FISHDIR)/t9.fish" \
		"$(DESTDIR)$(JFCDIR)/t9.jfc"
	@rmdir "$(DESTDIR)$(SPARKDIR)" "$(DESTDIR)$(JFCDIR)" 2>/dev/null || :
	@for page in $(DOCS); do rm -f "$(DESTDIR)$(DOCDIR)/$$page" || exit; done
	@for folder in $$(find docs -depth -type d) ''; do rmdir "$(DESTDIR)$(DOCDIR)/$$folder" 2>/dev/null || :; done

dist:
	@mkdir -p $(BUILD)
	@sh src/packaging/dist.sh t9-$(VERSION) $(BUILD)

deb: $(BUILD)/t9 $(BUILD)/t9.1
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s install DESTDIR=$(abspath $(BUILD))/deb/debian/t9 PREFIX=/usr \
		ZSHDIR=/usr/share/zsh/vendor-completions
	@sh src/packaging/deb.sh $(VERSION) $(BUILD)/deb $(abspath $(BUILD)) $(if $(LIBIBERTY),libiberty-dev)

$(TEST_OBJECTS): TEST_CFLAGS = -iquote tests $(shell $(PKG_CONFIG) --cflags cmocka)

# Optimizing the tests themselves takes longer than it saves.
$(filter %_test.o,$(TEST_OBJECTS)): TEST_CFLAGS += $(if $(filter -O2 -O3,$(CFLAGS)),-Og)

$(BUILD)/run-tests: $(TEST_OBJECTS) $(LIBRARY_OBJECTS)
	@$(LINK) -o $@ $^ $(LIBS) $(shell $(PKG_CONFIG) --libs cmocka)

# t9 with calls that the tests can make fail. Apple's linker has no --wrap.
FAULTY := $(if $(filter Darwin,$(shell uname)),,$(BUILD)/t9-faulty$(if $(EMULATOR),-emulated))

$(BUILD)/t9-faulty: $(OBJECTS) $(BUILD)/tests/faults/inject.o
	@$(LINK) $(foreach call,malloc realloc fwrite fsync rename link,-Xlinker --wrap=$(call)) -o $@ $^ $(LIBS)

# A test is named by its path, so ONLY='gate/* *delay*' runs tests/gate/ and the tests of delays.
# EXCEPT leaves tests out in the same way. UPDATE_GOLDEN=1 rewrites the expected files.
TESTED = $(BUILD)/t9$(if $(EMULATOR),-emulated)
test: $(TESTED) $(FAULTY) $(BUILD)/run-tests
	@T9=$(abspath $(TESTED)) T9_FAULTY=$(abspath $(FAULTY)) \
		$(if $(EMULATOR),T9_EMULATED=1 $(EMULATOR)) $(BUILD)/run-tests $(foreach glob,$(ONLY) $(addprefix -,$(EXCEPT)),'$(glob)')

# The tests start t9 from shells too, so it has to be one program that this machine can run.
$(BUILD)/t9-emulated $(BUILD)/t9-faulty-emulated: %-emulated: % FORCE
	@printf '#!/bin/sh\nexec %s "$$@"\n' '$(EMULATOR) $(abspath $<)' > $@
	@chmod +x $@

# A finding aborts, so that no test can take it for an exit code that it expects. A small quarantine
# halves the page faults of a short run. An exit for want of room joins no thread.
SANITIZED_TEST = ASAN_OPTIONS=abort_on_error=1:quarantine_size_mb=8:malloc_context_size=$(if $(QUICK),2,6) \
	LSAN_OPTIONS=suppressions=$(abspath tests/support/leaks.txt):print_suppressions=0 \
	UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1 \
	TSAN_OPTIONS=abort_on_error=1:halt_on_error=1:atexit_sleep_ms=0:report_thread_leaks=0 \
	$(MAKE) --no-print-directory CFLAGS='-Og -g1' test

# The tests start t9 thousands of times, and it starts sooner with these. Only gcc takes them.
FAST_START = -no-pie -static-libasan -static-libubsan
ASAN_LDFLAGS = $(shell echo 'int main(void) { return 0; }' | $(CC) -fsanitize=address,undefined \
	$(FAST_START) -x c - -o /dev/null 2>/dev/null && echo $(FAST_START))

# These check verdicts and wording, in code that the other tests run too. A quick run leaves them out.
VERDICT_TESTS = $(patsubst %,gate/%/*,baselines conditions init limits output programs requests runs selectors \
	unmeasured waiting) $(patsubst %,fleet/%/*,live merge report requests) \
	$(patsubst %,program/%/*,docs findings_page orders_service reference secret_leaks unwritable) \
	$(patsubst %,readers/%/*,jfr/tickets_service perf/cpu perf/servers perf/threads perf/workers) \
	$(patsubst %,commands/%/*,completions diff/verdict explain/stories usage) \
	analysis/hangs/* analysis/libraries/* derive/tail/* page/markup/* wording/*

# With zlib in place of ISA-L, so that both are tested.
test-asan:
	+@T9_QUICK=$(QUICK) $(SANITIZED_TEST) BUILD=$(BUILD)/asan SANITIZE=address,undefined ISAL= \
		LDFLAGS='$(LDFLAGS) $(ASAN_LDFLAGS)' EXCEPT='$(EXCEPT) $(if $(QUICK),$(VERDICT_TESTS))'

# These read ahead, decode, derive, analyze, spill, save and show progress on several threads.
THREADED_TESTS = commands/diff/sites/* commands/progress/* containers/sort/* derive/pair/stack_samples/* \
	gate/runs/* load/file_sampling/* load/processes/* memory/limits/* page/stories/* \
	program/orders_service/* program/planted_faults/* saved/import/*

# These are slow, and others of the list run the same threads. A quick run leaves them out.
REPEATED_THREADED_TESTS = memory/limits/long_histories* program/orders_service/* page/stories/a_w* \
	commands/diff/sites/* load/file_sampling/*
test-tsan:
	+@T9_QUICK=$(QUICK) $(SANITIZED_TEST) BUILD=$(BUILD)/tsan SANITIZE=thread ONLY='$(or $(ONLY),$(THREADED_TESTS))' \
		EXCEPT='$(EXCEPT) $(if $(QUICK),$(REPEATED_THREADED_TESTS))'

coverage:
	@find build/coverage -name '*.gcda' -delete 2>/dev/null || :
	$(MAKE) BUILD=build/coverage CFLAGS='-O1 -fno-inline --coverage -fprofile-update=atomic' test
	gcovr --filter src/ --sort-percentage --fail-under-line 90 build/coverage/src

test-install: $(BUILD)/t9
	MAKE='$(MAKE)' QUICK=$(QUICK) sh tests/install/check.sh $(abspath $(BUILD))

SPARK = $(BUILD)/spark
SPARK_FILES = $(wildcard src/spark/*.py tests/spark/*.py)
SPARK_TEST = T9=$(abspath $(BUILD)/t9) S3_JARS=$(abspath $(SPARK)/s3) \
	$(abspath $(SPARK))/bin/python -B -m unittest discover -s tests/spark -p

$(SPARK)/installed: tests/spark/requirements.txt
	python3 -m venv $(SPARK)
	$(SPARK)/bin/pip install --quiet --disable-pip-version-check --no-compile -r $<
	@touch $@

# The connector has to be of the Hadoop version that PySpark comes with.
$(SPARK)/s3/installed:
	for jar in org.apache.hadoop:hadoop-aws:3.4.1 software.amazon.awssdk:bundle:2.24.6; do \
		mvn -q -B dependency:copy -Dartifact=$$jar -DoutputDirectory=$(@D) || exit; done
	@touch $@

test-spark: $(BUILD)/t9 $(SPARK)/installed
	$(SPARK_TEST) local_test.py

test-spark-cluster: $(BUILD)/t9 $(SPARK)/installed
	$(SPARK)/bin/mypy --strict --cache-dir $(SPARK)/mypy $(SPARK_FILES)
	$(SPARK_TEST) cluster_test.py
	$(SPARK_TEST) retry_test.py

test-spark-s3: $(BUILD)/t9 $(SPARK)/installed $(SPARK)/s3/installed
	$(SPARK_TEST) s3_test.py

$(BUILD)/tests/bench/%.o: TEST_CFLAGS = -iquote tests

$(BUILD)/generate: $(addprefix $(BUILD)/tests/,bench/generate.o support/trace.o support/wire.o) $(LIBRARY_OBJECTS)
	@$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/convoy: $(addprefix $(BUILD)/tests/,bench/convoy.o support/convoy.o support/trace.o support/wire.o) $(LIBRARY_OBJECTS)
	@$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/run-bench $(BUILD)/run-fleet: $(BUILD)/run-%: $(BUILD)/tests/bench/%.o $(BUILD)/tests/bench/measure.o \
		$(LIBRARY_OBJECTS)
	@$(LINK) -o $@ $^ $(LIBS)

# The goals are for 10M events, dial9's demo trace, some dozens of short traces and a trace of etcd.
EVENTS = 10000000
RUNS = 5
INPUT = $(BUILD)/bench/$(EVENTS)-events
SMALL_INPUT = samples/orders
FLEET_INPUT = samples/fleet
GO_TRACE = $(if $(shell command -v go),samples/depot/healthy.trace.gz)

$(BUILD)/bench/%-events: tests/bench/generate.c | $(BUILD)/generate
	@rm -rf $@ $@.part && mkdir -p $@.part
	$(BUILD)/generate $* 1 $@.part
	@mv $@.part $@

$(BUILD)/bench/%-waiters.bin.gz: $(BUILD)/convoy
	@mkdir -p $(@D)
	$< $* $@

bench: $(BUILD)/t9 $(BUILD)/run-bench $(INPUT)
	@mkdir -p $(BUILD)/bench/scratch
	@$(BUILD)/run-bench $(BUILD)/t9 $(BUILD)/bench/scratch $(RUNS) \
		$(foreach paths,INPUT SMALL_INPUT FLEET_INPUT GO_TRACE,'$(abspath $($(paths)))')

bench-fleet: $(BUILD)/t9 $(BUILD)/run-fleet $(BUILD)/bench/20000-events $(BUILD)/bench/1000000-events
	@mkdir -p $(BUILD)/bench/scratch
	@$(BUILD)/run-fleet $(BUILD)/t9 $(filter %-events,$^) $(BUILD)/bench/scratch

FUZZ = $(shell sed -n 's/^\([a-z0-9]*\) .*/\1/p' tests/fuzz/targets)
FUZZ_SECONDS = 60
FUZZ_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/fuzz/*.c))

$(FUZZ_OBJECTS): TEST_CFLAGS = -iquote tests

$(BUILD)/fuzzer: $(FUZZ_OBJECTS) $(LIBRARY_OBJECTS)
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)

fuzz: $(BUILD)/t9 $(BUILD)/run-tests
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -gline-tables-only' \
		SANITIZE=address,undefined,fuzzer-no-link $(BUILD)/fuzz/fuzzer
	@T9=$(abspath $(BUILD)/t9) RUN_TESTS=$(abspath $(BUILD)/run-tests) \
		sh tests/fuzz/run.sh $(BUILD)/fuzz $(FUZZ_SECONDS) $(FUZZ)

fuzz-coverage:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz/counting CC=clang \
		CFLAGS='-fprofile-instr-generate -fcoverage-mapping' $(BUILD)/fuzz/counting/fuzzer
	@COUNTING_FUZZER=$(abspath $(BUILD))/fuzz/counting/fuzzer sh tests/fuzz/run.sh $(BUILD)/fuzz coverage $(FUZZ)

$(PAGE_TOOLS): tests/browser/package-lock.json
	cd tests/browser && npm ci --ignore-scripts --no-audit --no-fund --loglevel error

# What the linters and the Spark test would otherwise wait for.
downloads: $(PAGE_TOOLS) $(SPARK)/installed
	sh .ci/lint-samples.sh fetch

test-page: $(BUILD)/t9 $(PAGE_TOOLS)
	T9=$(abspath $(BUILD)/t9) T9_QUICK=$(QUICK) node --test tests/browser/*.test.mjs

# The last of these fills every core, so nothing is left to wait for at the end.
lint: lint-samples lint-page lint-scripts lint-spark lint-c

# The static analyzer leaves a function after this many steps. A function with loops uses all that it
# is given, so clang's own 225000 takes several times as long.
ANALYZER_STEPS = $(if $(QUICK),3000,30000)
lint-c:
	@clang-format --dry-run --Werror $(C_FILES)
	@printf '%s\n' $(filter %.c,$(C_FILES)) | \
		xargs -P $$(getconf _NPROCESSORS_ONLN) -n 8 sh -c 'clang-tidy --quiet "$$@" -- $(T9_CFLAGS) -iquote tests \
		-Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STEPS)' sh 2>/dev/null
	sh .ci/lint-includes.sh

lint-scripts:
	shellcheck .ci/run $(wildcard .ci/*.sh src/*/*.sh src/*/*/*.bash samples/*.sh samples/*/*.sh tests/*/*.sh)
	yamllint --strict -c .ci/yamllint.yaml analyzers schemas

# Without PySpark, which is a large download. `make test-spark-cluster` checks against its types too.
lint-spark:
	flake8 --max-line-length 100 $(SPARK_FILES)
	mypy --strict --ignore-missing-imports --cache-dir $(BUILD)/mypy $(SPARK_FILES)

lint-samples:
	sh .ci/lint-samples.sh

lint-page: $(PAGE_TOOLS)
	sh .ci/lint-page.sh

format:
	@clang-format -i $(C_FILES)

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(TEST_OBJECTS:.o=.d) $(FUZZ_OBJECTS:.o=.d)
