# The demo, tests, lint, fuzzing, mutants, benchmarks and screenshots.
object_of = $(patsubst %.c,$(BUILD)/%.o,$(1))
GENERATOR := $(call object_of,$(filter-out %/main.c,$(wildcard tests/generate/*.c)))
CONSOLE := $(call object_of,tests/support/console.c)
SUPPORT := $(call object_of,$(filter-out %/faults.c,$(wildcard tests/support/*.c)))
TESTS ?= $(patsubst tests/unit/%_test.c,%,$(wildcard tests/unit/*_test.c))
TEST_CFLAGS = $(patsubst -I%,-isystem %,$(call library_cflags,cmocka) $(call library_cflags,vterm) $(call library_cflags,freetype2))
CONSOLE_LIBRARIES = $(call library_flags,vterm,-lvterm) -lutil
WITH_PROGRAMS := PATH="$(abspath $(BUILD)):$$PATH" SOURCE="$(CURDIR)"
LINK = @echo "  LD $@" && $(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) $(LDLIBS)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

.PHONY: demo test test-sanitized test-threads screens lint format fuzz mutate bench screenshots
.SECONDARY:

$(BUILD)/tests/%.o: tests/%.c
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(CC) $(PROJECT_FLAGS) $(TEST_CFLAGS) -Wall $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/generate: $(call object_of,tests/generate/main.c) $(GENERATOR) $(OBJECTS)
	$(LINK)
$(BUILD)/gpuscope-faulty: $(call object_of,src/main.c tests/support/faults.c) $(OBJECTS)
	$(LINK) -Wl,--wrap=write,--wrap=pread64
$(BUILD)/%_test: $(call object_of,tests/unit/%_test.c tests/fuzz/targets.c $(TEST_EXTRAS)) $(SUPPORT) $(GENERATOR) $(OBJECTS)
	$(LINK) $(call library_flags,cmocka,-lcmocka) $(CONSOLE_LIBRARIES)
$(BUILD)/measure: $(call object_of,tests/bench/measure.c) $(CONSOLE) $(OBJECTS)
	$(LINK) $(CONSOLE_LIBRARIES)
$(BUILD)/screenshot: $(call object_of,tests/screenshot/main.c) $(CONSOLE) $(OBJECTS)
	$(LINK) $(CONSOLE_LIBRARIES) $(call library_flags,freetype2,-lfreetype) $(call library_flags,libpng,-lpng) -lgif
$(BUILD)/mutants: $(call object_of,tests/mutate/main.c $(wildcard src/base/*.c))
	$(LINK)
$(BUILD)/fuzzer: $(call object_of,tests/fuzz/main.c tests/fuzz/targets.c) $(OBJECTS)
	$(LINK) -fsanitize=fuzzer

demo: $(BUILD)/gpuscope
	$< tests/demo/resnet.json.xz

# Each test program's output is held back, so that those running together do not interleave.
test: $(TESTS:%=run-%)
run-%: $(BUILD)/%_test $(BUILD)/gpuscope $(BUILD)/gpuscope-faulty
	@$(WITH_PROGRAMS) $< >$<.log 2>&1; status=$$?; cat $<.log; exit $$status
test-sanitized:
	@LSAN_OPTIONS=print_suppressions=0:suppressions="$(CURDIR)/tests/support/library-leaks.txt" \
		$(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g $(SANITIZERS)'
test-threads:
	@$(MAKE) --no-print-directory test BUILD=$(BUILD)/threads CFLAGS='-O1 -g -fsanitize=thread' TESTS='formats json views protobuf gains words slow_rank'
screens:
	@UPDATE_SCREENS=1 $(MAKE) --no-print-directory run-screen

C_FILES := $(sort $(wildcard src/*.c tests/*/*.c) $(SOURCES))
HEADERS := $(wildcard include/gpuscope/*/*.h src/*/*.h src/*/*/*.h src/*/*/*/*.h tests/*/*.h)
lint: $(C_FILES:%=$(BUILD)/lint/%.ok) $(OBJECTS)
	clang-format --dry-run -Werror $(HEADERS)
	sh tests/scripts/layers.sh
	@sh tests/scripts/cycles.sh $(OBJECTS)
	shellcheck tests/*/*.sh .ci/run
	mandoc -T lint -W warning man/*
$(BUILD)/lint/%.ok: % $(HEADERS) $(TERMINAL_DESCRIPTION) .clang-tidy .clang-format
	@echo "  LINT $<"
	@clang-format --dry-run -Werror $<
	@clang-tidy --quiet $< -- $(PROJECT_FLAGS) $(TEST_CFLAGS) $(if $(filter src/%,$<),$(WARNINGS) -Werror) 2>/dev/null
	@$(if $(filter src/%,$<),$(CC) $(PROJECT_FLAGS) $(WARNINGS) -Werror -O2 -c -o /dev/null $<)
	@mkdir -p $(@D) && touch $@
format:
	@clang-format -i $(C_FILES) $(HEADERS)

# clang alone objects to adding 0 to a null pointer, which every loop over an empty array does.
FUZZ_CHECKS := $(SANITIZERS) -fno-sanitize=pointer-overflow
FUZZ_SECONDS ?= 600
FUZZ_TARGETS ?= json database report xplane perfetto rocprof snapshot filter time names
.PHONY: fuzzer
fuzz: $(FUZZ_TARGETS:%=fuzz-%)
fuzzer:
	@$(MAKE) --no-print-directory $(BUILD)/fuzz/fuzzer BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g $(FUZZ_CHECKS) -fsanitize=fuzzer-no-link'
fuzz-%: fuzzer $(BUILD)/generate $(BUILD)/gpuscope
	sh tests/fuzz/run.sh $(BUILD)/fuzz/fuzzer $(BUILD)/generate $(BUILD)/fuzz/work $(FUZZ_SECONDS) $*

MUTATE_FOLDERS ?= src/analysis/account src/analysis/findings src/analysis/replay
MUTATE_COUNT ?= 150
MUTATE_SEED ?= 1
# A few slow cases take most of the tests' time, and every missed mutant would have to pass them.
MUTATE_SECONDS ?= 1
# MUTATE_ONLY names a list of mutants to try in place of a sample, such as those that were missed.
mutate: $(BUILD)/mutants
	@$(if $(MUTATE_ONLY),cat $(MUTATE_ONLY),$< $(MUTATE_SEED) $(filter $(addsuffix /%,$(MUTATE_FOLDERS:%/=%)),$(SOURCES))) | \
		sh tests/mutate/run.sh $(BUILD)/mutate $(MUTATE_COUNT) $(MUTATE_SECONDS) $(TESTS)

bench: $(BUILD)/gpuscope $(BUILD)/generate $(BUILD)/measure
	@$(WITH_PROGRAMS) sh tests/bench/run.sh $(BUILD)/bench
screenshots: $(BUILD)/gpuscope $(BUILD)/generate $(BUILD)/screenshot
	@$(WITH_PROGRAMS) sh tests/screenshot/run.sh
