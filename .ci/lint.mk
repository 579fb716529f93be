# make lint and make format.

sources = $(shell git ls-files --cached --others --exclude-standard $(1))
C_SOURCES = $(call sources,'*.c' '*.h' '*.cpp' '*.hpp' '*.cu' '*.cl')
TIDY_FLAGS = $(OWN_CFLAGS) -Wno-unused-parameter $(MPI_CFLAGS) $(call headers_of,python3-embed)

.PHONY: lint lint-style lint-includes lint-contracts lint-tidy format
lint: lint-style lint-includes lint-contracts lint-tidy

format:
	clang-format -i $(C_SOURCES)
	$(LUA) .ci/stylua.lua $(call sources,'*.lua')

lint-style:
	clang-format --dry-run --Werror $(C_SOURCES)
	$(LUA) .ci/stylua.lua --check $(call sources,'*.lua')
	luacheck --quiet $(call sources,'*.lua')
	shellcheck --severity warning $(call sources,'scripts/*' '*.bats' .ci/run tests/compilers/fetch tests/run tests/under-oclgrind \
		'packaging/portable/*' ':!*.py')
	lua-language-server --check . --checklevel Warning --logpath $(abspath $(BUILD))/lua-log \
		--metapath $(abspath $(BUILD))/lua-meta

lint-includes:
	@$(LUA) .ci/includes.lua $(C_SOURCES)
	LUA=$(LUA) bats .ci/includes.bats

lint-contracts:
	@$(LUA) .ci/contracts.lua $(call sources,'templates/*.lua' 'templates/*.cl.in')
	LUA=$(LUA) bats .ci/contracts.bats

TIDIED := $(addprefix tidy/,$(wildcard */*.c tuner/*/*.c tests/*/*.c docs/*/*.c tests/*/*.cpp))
INCLUDED_TEXTS := db/schema_1.sql tuner/measure/ceiling.cl tuner/report/report.css tests/bench/peers.py
.PHONY: $(TIDIED)
lint-tidy: $(TIDIED)

$(filter-out tidy/docs/%,$(filter %.c,$(TIDIED))): tidy/%: $(INCLUDED_TEXTS:%=$(BUILD)/%.inc)
	@clang-tidy --quiet $* -- $(TIDY_FLAGS) 2>/dev/null

$(filter tidy/docs/%,$(TIDIED)): tidy/%:
	@clang-tidy --quiet $* -- -std=c11 -Iruntime/include -Impi $(MPI_CFLAGS) 2>/dev/null

# Path analysis of every instance of the peers' templates would take minutes.
$(filter %.cpp,$(TIDIED)): tidy/%:
	@clang-tidy --quiet --checks='-clang-analyzer-*' $* -- -std=c++17 -I. -Iruntime/include \
		-DCL_TARGET_OPENCL_VERSION=120 2>/dev/null
