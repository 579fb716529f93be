# make test [DEVICE=N], test-variants, test-drivers and test-sanitizers; see docs/reliability.md.

DEVICE ?= 0
TESTS := $(BUILD)/tests
C_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/test_*.c))
SUPPORT := $(TESTS)/support/support.o $(TESTS)/support/random_calls.o $(TESTS)/support/kept_buffers.o $(INSIDES)
TEST_LIBS = -Wl,--wrap=clReleaseMemObject $(LIBS) $(call package,--libs cmocka)
RUN_TESTS = @TEST_DEVICE=$(DEVICE) TEST_BUILD=$(abspath $(BUILD)) TEST_MPI_PACKAGE=$(MPI_PACKAGE) \
	tests/run

# cmocka hands every test a state, which none of them needs.
$(TESTS)/%.o: OWN_CFLAGS += -Wno-unused-parameter

$(TESTS)/test_%: $(TESTS)/test_%.o $(BUILD)/embedded.o $(SUPPORT)
	$(LINK) $(TEST_LIBS)

$(addprefix $(TESTS)/test_,builds faults fallback scratch): %: %.o $(TESTS)/support/faults.o $(BUILD)/embedded.o \
		$(filter-out %/kept_buffers.o,$(SUPPORT))
	$(LINK) $(TEST_LIBS) $$(nm $(TESTS)/support/faults.o | sed -n 's/.* T __wrap_/-Wl,--wrap=/p')

$(TESTS)/test_variants: $(TESTS)/test_variants.o $(TESTS)/support/boundaries.o \
		$(TESTS)/support/coverage.o $(BUILD)/embedded.o $(SUPPORT)
	$(LINK) $(TEST_LIBS)

$(addprefix $(TESTS)/test_,database store): %: %.o $(TESTS)/support/database.o $(BUILD)/embedded.o $(SUPPORT)
	$(LINK) $(TEST_LIBS)

$(TESTS)/test_host: $(TESTS)/support/definition.o

$(TESTS)/test_database: TEST_LIBS += -Wl,--wrap=sqlite3_libversion

$(TESTS)/test_device_list: TEST_LIBS += \
	-Wl,--wrap=clGetPlatformIDs,--wrap=clGetPlatformInfo,--wrap=clGetDeviceIDs,--wrap=clGetDeviceInfo

$(TESTS)/planted/embedded.c: $(BUILD)/embedded.c $(wildcard tests/planted/planted.*)
	@mkdir -p $(@D)
	@$(LUA) gen/embed.lua $(EMBEDDED) \
		$(foreach file,$(wildcard tests/planted/planted.*),templates/algorithms/$(notdir $(file))=$(file)) > $@

$(TESTS)/planted/pscan-tune: $(BUILD)/tuner/main.o $(TESTS)/planted/embedded.o $(INSIDES)
	$(LINK) $(LIBS)

$(TESTS)/planted/race: $(TESTS)/planted/race.o $(TESTS)/planted/embedded.o $(SUPPORT)
	$(LINK) $(TEST_LIBS)

# The templates as a maintainer might leave them: each comment reworded, and each algorithm copied.
ALGORITHMS := $(wildcard templates/algorithms/*)
$(TESTS)/edited/embedded.c: $(BUILD)/embedded.c
	@rm -rf $(@D)/templates && mkdir -p $(@D) && cp -r templates $(@D)
	@find $(@D) -name '*.cl.in' | xargs sed -i -E '/^ *@/!s,(^ *|; )// ,\1// Reworded: ,'
	@$(LUA) gen/embed.lua $(filter-out templates/%,$(EMBEDDED)) \
		$(foreach file,$(filter templates/%,$(EMBEDDED)),$(file)=$(@D)/$(file)) \
		$(foreach file,$(ALGORITHMS),$(dir $(file))the_other_$(notdir $(file))=$(file)) > $@

$(TESTS)/edited/pscan-gen: $(BUILD)/gen/main.o $(TESTS)/edited/embedded.o $(INSIDES)
	$(LINK) $(LIBS)

$(TESTS)/edited/check: $(TESTS)/edited/check.o $(TESTS)/edited/embedded.o $(SUPPORT)
	$(LINK) $(TEST_LIBS)

SAMPLED := $(addprefix $(TESTS)/test_,variants generator problems products host_arrays faults tiles custom)
# These take long to build their kernels, and only `make test-variants` runs them.
LONGER := $(addprefix $(TESTS)/test_,segments shapes user_code)

.PHONY: test test-variants test-drivers test-sanitizers sanitized-tests
# The longest come first. The tuner's tests take turns on the device, so they are one job.
test: all $(C_TESTS) $(TESTS)/planted/pscan-tune $(TESTS)/edited/pscan-gen $(TESTS)/edited/check
	$(RUN_TESTS) 'bats --tap tests/tuner.bats tests/installed.bats' \
		'TEST_VARIANTS=1 $(TESTS)/test_variants defaults' 'TEST_STRIDE=31 $(TESTS)/test_generator' \
		'bats --tap tests/generator.bats tests/templates.bats tests/released.bats' \
		'TEST_CASES=1 $(TESTS)/test_problems' 'TEST_VARIANTS=1 $(TESTS)/test_products' \
		'TEST_VARIANTS=1 TEST_CASES=2 $(TESTS)/test_host_arrays' 'TEST_STRIDE=5 $(TESTS)/test_faults' \
		'TEST_CASES=1 $(TESTS)/test_tiles' 'TEST_VARIANTS=1 $(TESTS)/test_custom' \
		$(filter-out $(SAMPLED) $(LONGER),$(C_TESTS))

# The tests of which `make test` runs a sample, in full; only the generator still has too many variants.
test-variants: $(SAMPLED) $(LONGER)
	$(RUN_TESTS) $(foreach name,$(sort $(basename $(basename $(notdir $(ALGORITHMS))))) defaults,'$< $(name)') \
		'TEST_STRIDE=11 $(TESTS)/test_generator' $(filter-out $< %/test_generator,$^)

# DRIVERS holds a conda prefix for each driver; .ci/run makes them.
DRIVERS ?= $(BUILD)/drivers
on_driver = $(foreach test,$(2),'OCL_ICD_VENDORS=$(abspath $(DRIVERS))/$(1)/etc/OpenCL/vendors \
	TEST_CASES=2 TEST_VARIANTS=1 TEST_LIMIT=400000 $(TESTS)/test_$(test)')
on_oclgrind = $(foreach test,$(1),'TEST_CASES=1 TEST_VARIANTS=1 TEST_STRIDE=24 TEST_LIMIT=600 \
	tests/under-oclgrind $(TESTS)/test_$(test)')

test-drivers: $(C_TESTS) $(TESTS)/planted/race
	$(RUN_TESTS) $(call on_driver,intel,variants products shapes results waiting problems segments host_arrays tiles fallback) \
		$(call on_driver,pocl,results waiting variants products shapes problems segments) \
		$(subst CASES=2,CASES=10,$(call on_driver,pocl,tiles)) \
		'TEST_CASES=10 TEST_STRIDE=12 TEST_LIMIT=3000 tests/under-oclgrind $(TESTS)/test_tiles' \
		$(call on_oclgrind,variants segments shapes problems results products) \
		'tests/under-oclgrind $(TESTS)/planted/race | grep "data race" && echo "ok - a planted race fails"'

test-sanitizers:
	@$(MAKE) BUILD=$(BUILD)/address CFLAGS='-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all' \
		SANITIZED='host_arrays arguments database store faults host parsers concurrency' sanitized-tests
	@$(MAKE) BUILD=$(BUILD)/thread CFLAGS='-O1 -g -fsanitize=thread' SANITIZED='concurrency host_arrays' sanitized-tests

sanitized-tests: export LSAN_OPTIONS = suppressions=$(abspath tests/support/driver-leaks.txt):print_suppressions=0
sanitized-tests: export TSAN_OPTIONS = ignore_noninstrumented_modules=1 die_after_fork=0 detect_deadlocks=0
sanitized-tests: $(SANITIZED:%=$(TESTS)/test_%)
	$(RUN_TESTS) $(foreach test,$^,'TEST_LIMIT=400000 TEST_VARIANTS=1 TEST_STRIDE=7 TEST_FUZZ=4000 $(test)')
