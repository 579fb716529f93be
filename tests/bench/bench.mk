# make bench [DEVICE=N] [BENCH_FLAGS=...], and make bench-quick. A peer is used if it is installed.

BENCH := $(BUILD)/tests/bench
PEER_FLAGS = -std=c++17 $(DEFINES) -I. -Iruntime/include
PEER_CXXFLAGS ?= -O3 -march=native
NVCC ?= nvcc
NVCC_ARCH ?= native

has_header = $(shell $(CXX) -E -x c++ -include $(1) /dev/null >/dev/null 2>&1 && echo yes)
ifneq ($(filter bench% %/bench,$(MAKECMDGOALS)),)
WITH_CXX := $(call has_header,cstddef)
WITH_OPENMP := $(call has_header,omp.h)
WITH_TBB := $(call package,--libs tbb)
WITH_BOOST := $(call has_header,boost/compute/version.hpp)
WITH_PYTHON := $(call package,--libs python3-embed)
WITH_CUB ?= $(shell command -v $(NVCC) >/dev/null && nvidia-smi -L >/dev/null 2>&1 && echo yes)
endif

PEERS := $(if $(WITH_CXX),std) $(if $(WITH_OPENMP),openmp) $(if $(WITH_TBB),tbb) \
	$(if $(WITH_BOOST),boost) $(if $(WITH_PYTHON),python) $(if $(WITH_CUB),cub)
PEER_LIBS = $(if $(WITH_CXX),-lstdc++) $(if $(WITH_OPENMP),-fopenmp) $(WITH_TBB) $(WITH_PYTHON) \
	$(if $(WITH_CUB),-L$(dir $(shell command -v $(NVCC)))../lib64 -lcudart_static -ldl -lrt)

$(BENCH)/%.o: tests/bench/%.cpp $(wildcard tests/bench/*.hpp) tests/bench/peer.h
	@mkdir -p $(@D)
	$(CXX) $(PEER_FLAGS) $(PEER_CXXFLAGS) -fopenmp -c -o $@ $<

$(BENCH)/%.o: tests/bench/%.cu tests/bench/peer.hpp tests/bench/peer.h
	@mkdir -p $(@D)
	$(NVCC) $(PEER_FLAGS) -O3 -arch=$(NVCC_ARCH) -c -o $@ $<

$(BENCH)/peer_python.o: $(BENCH)/peers.py.inc
$(BENCH)/peer_python.o: OWN_CFLAGS += $(patsubst -I%,-isystem %,$(call package,--cflags python3-embed))

$(BENCH)/bench: $(BENCH)/main.o $(BENCH)/cases.o $(BENCH)/measure.o $(PEERS:%=$(BENCH)/peer_%.o) \
		$(BUILD)/embedded.o $(INSIDES)
	$(LINK) $(LIBS) $(PEER_LIBS)

.PHONY: bench bench-quick
bench: $(BENCH)/bench $(BUILD)/pscan-tune
	$(BUILD)/pscan-tune --device $(DEVICE) --db $(BUILD)/bench.db --budget 600 \
		$$($< --problems $(BENCH_FLAGS)) > /dev/null
	$< --device $(DEVICE) --db $(BUILD)/bench.db --csv $(BUILD)/bench.csv $(BENCH_FLAGS)

bench-quick: $(BENCH)/bench
	$< --quick --device $(DEVICE) $(BENCH_FLAGS)
