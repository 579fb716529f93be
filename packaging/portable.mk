# make portable and test-portable; see docs/portable.md.

PORTABLE_CFLAGS ?= -O2
# Code for sm_80 also runs on sm_86 and sm_89. Later GPUs compile the PTX.
PORTABLE_GPUS ?= -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=[sm_90,compute_90]
STRIP ?= strip
PORTABLE_FOLDER := $(BUILD)/portable

.PHONY: portable portable-folder test-portable
# A build of its own, so that no object is fitted to this machine. oneTBB is left out, as it would
# take the place of the one that Intel's CPU driver brings.
portable:
	@$(MAKE) portable-folder BUILD=$(BUILD)/baseline PORTABLE_FOLDER=$(PORTABLE_FOLDER) AVX2= WITH_TBB= \
		CFLAGS='$(PORTABLE_CFLAGS)' HOST_CFLAGS=-O3 PEER_CXXFLAGS='-O3 -fPIC' CXX_LIBRARY=-l:libstdc++.a \
		WITH_CUB=$(if $(shell command -v $(NVCC)),yes) \
		NVCC_FLAGS='-O3 -Xcompiler -fPIC -Xfatbin -compress-all $(PORTABLE_GPUS)'

# The folder from the objects of `make test`, without the peers that take minutes to compile.
test-portable:
	@$(MAKE) portable-folder PORTABLE_FOLDER=$(TESTS)/portable PEERS=python
	$(RUN_TESTS) 'bats --tap tests/portable.bats'

# The benchmark is a library here, so that a program of its own or the host's Python can run it.
# All else in it is hidden, so that its C++ library never meets a driver's or PyTorch's.
# Unused parts of that library are dropped, as they ask for a newer glibc than the rest.
$(BENCH)/portable/libbench.so: $(filter-out %/peer_python.o,$(BENCH_OBJECTS)) $(INSIDES)
	@mkdir -p $(@D)
	@echo '{ global: main; local: *; };' > $@.map
	$(LINK) -shared -Wl,--gc-sections,--version-script=$@.map $(LIBS) $(PEER_LIBS)

ON_LIBBENCH = -Wl,--no-as-needed,-rpath,'$$ORIGIN' -L$(@D) -lbench

$(BENCH)/portable/bench: $(BENCH)/portable/libbench.so
	$(LINK) $(ON_LIBBENCH)

# It names no libpython: the interpreter that loads it has the symbols.
$(BENCH)/portable/libbench_python.so: $(BENCH)/peer_python.o $(BENCH)/portable/libbench.so $(INSIDES)
	$(LINK) -shared $(ON_LIBBENCH)

PORTABLE_PROGRAMS := $(BUILD)/pscan-tune \
	$(addprefix $(BENCH)/portable/,bench libbench.so $(if $(WITH_PYTHON),libbench_python.so))

portable-folder: $(PORTABLE_PROGRAMS) $(C_TESTS)
	@rm -rf $(PORTABLE_FOLDER)
	@mkdir -p $(PORTABLE_FOLDER)/bin $(PORTABLE_FOLDER)/tests
	@install -s --strip-program=$(STRIP) $(PORTABLE_PROGRAMS) $(PORTABLE_FOLDER)/bin
	@install -s --strip-program=$(STRIP) $(C_TESTS) $(PORTABLE_FOLDER)/tests
	@cp $(addprefix packaging/portable/,check steps.bash with-libraries) $(PORTABLE_FOLDER)
	@cp packaging/portable/bench.py $(PORTABLE_FOLDER)/bin
	@cp tests/run tests/format_*.sql $(PORTABLE_FOLDER)/tests
	@packaging/portable/copy-libraries $(PORTABLE_FOLDER)/lib $^
	@echo "pscan $(VERSION) $$(git describe --always --dirty 2>/dev/null), with peers: $(strip $(PEERS))" \
		> $(PORTABLE_FOLDER)/contents.txt
	@$(if $(WITH_CUB),$(NVCC) --version | grep release >> $(PORTABLE_FOLDER)/contents.txt)
	@echo "$(PORTABLE_FOLDER) holds $$(head -n 1 $(PORTABLE_FOLDER)/contents.txt)"
