# make bench [DEVICE=N] [BENCH_FLAGS=...] [AVX2=1], bench-untuned, bench-quick and bench-probes.
# A peer is used if it is installed.

BENCH := $(BUILD)/tests/bench$(if $(AVX2),-avx2)
BENCH_RESULTS := $(abspath $(BUILD))/bench$(if $(AVX2),-avx2)
PEER_FLAGS = -std=c++17 $(DEFINES) -I. -Iruntime/include
PEER_CXXFLAGS ?= -O3 -march=$(if $(AVX2),haswell,native)
NVCC ?= nvcc
NVCC_ARCH ?= native
NVCC_FLAGS ?= -O3 -arch=$(NVCC_ARCH)
CXX_LIBRARY ?= -lstdc++

# Keeps AVX-512 from pscan, PoCL, Intel's runtime, NumPy and glibc.
ifdef AVX2
export PSCAN_VECTOR_BYTES = 32
export POCL_KERNELLIB_NAME = avx2
export POCL_LLVM_CPU_NAME = haswell
export CL_CONFIG_CPU_TARGET_ARCH = core-avx2
export NPY_DISABLE_CPU_FEATURES = AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL AVX512_ICL
export GLIBC_TUNABLES = glibc.cpu.hwcaps=-AVX512F,-AVX512VL
endif

has_header = $(shell $(CXX) -E -x c++ -include $(1) /dev/null >/dev/null 2>&1 && echo yes)
ifneq ($(filter bench% %/bench portable-folder,$(MAKECMDGOALS)),)
WITH_CXX := $(call has_header,cstddef)
WITH_OPENMP := $(call has_header,omp.h)
WITH_TBB := $(call package,--libs tbb)
WITH_BOOST := $(call has_header,boost/compute/version.hpp)
WITH_PYTHON := $(call package,--libs python3-embed)
WITH_CUB ?= $(shell command -v $(NVCC) >/dev/null && nvidia-smi -L >/dev/null 2>&1 && echo yes)
endif

PEERS := $(if $(WITH_CXX),std) $(if $(WITH_OPENMP),openmp) $(if $(WITH_TBB),tbb) \
	$(if $(WITH_BOOST),boost) $(if $(WITH_PYTHON),python) $(if $(WITH_CUB),cub)
PEER_LIBS = $(if $(WITH_CUB),-L$(dir $(shell command -v $(NVCC)))../lib64 -lcudart_static -ldl -lrt) \
	$(if $(WITH_CXX),$(CXX_LIBRARY)) $(if $(WITH_OPENMP),-fopenmp) $(WITH_TBB)
BENCH_OBJECTS := $(patsubst %,$(BENCH)/%.o,main arrays cases host_ceiling measure $(PEERS:%=peer_%)) \
	$(BUILD)/embedded.o

$(BENCH)/%.o: tests/bench/%.c
	$(COMPILE)

$(BENCH)/%.o: tests/bench/%.cpp $(wildcard tests/bench/*.hpp) tests/bench/peer.h
	@mkdir -p $(@D)
	$(CXX) $(PEER_FLAGS) $(PEER_CXXFLAGS) -fopenmp -c -o $@ $<

$(BENCH)/%.o: tests/bench/%.cu tests/bench/peer.hpp tests/bench/peer.h
	@mkdir -p $(@D)
	$(NVCC) $(PEER_FLAGS) $(NVCC_FLAGS) -c -o $@ $<

$(BENCH)/peer_python.o: $(BUILD)/tests/bench/peers.py.inc
$(BENCH)/peer_python.o: OWN_CFLAGS += $(call headers_of,python3-embed)

$(BENCH)/host_ceiling.o: override CFLAGS += $(PEER_CXXFLAGS) $(if $(WITH_OPENMP),-fopenmp)

$(BENCH)/bench: $(BENCH_OBJECTS) $(INSIDES)
	$(LINK) $(LIBS) $(PEER_LIBS) $(WITH_PYTHON)

# The plain loops get the peers' flags.
$(BENCH)/host_probes.o: override CFLAGS += $(PEER_CXXFLAGS) -Wno-missing-field-initializers

$(BENCH)/probes: $(BENCH)/probes.o $(BENCH)/host_probes.o $(BUILD)/embedded.o $(INSIDES)
	$(LINK) $(LIBS) -Wl,--wrap=clEnqueueNDRangeKernel,--wrap=clBuildProgram

$(BENCH)/across_ranks.o: OWN_CFLAGS += $(MPI_CFLAGS) $(PEER_CXXFLAGS)
$(BENCH)/across_ranks: $(BENCH)/across_ranks.o $(BUILD)/mpi/pscan_mpi.o $(BUILD)/embedded.o $(INSIDES)
	$(LINK) $(LIBS) $(call package,--libs $(MPI_PACKAGE))

.PHONY: bench bench-untuned bench-quick bench-probes bench-tuning
bench bench-probes bench-tuning: export PSCAN_DB = $(BENCH_RESULTS).db

bench-tuning: $(BENCH)/bench $(BUILD)/pscan-tune
	$(BUILD)/pscan-tune --device $(DEVICE) --budget 600 $$($< --problems $(BENCH_FLAGS)) > /dev/null

bench: $(BENCH)/bench bench-tuning
	$< --device $(DEVICE) --csv $(BENCH_RESULTS).csv $(BENCH_FLAGS)
	@$(if $(BENCH_FLAGS),,$(MAKE) bench-probes)

bench-untuned: $(BENCH)/bench
	$< --device $(DEVICE) --db '' --csv $(BENCH_RESULTS).csv $(BENCH_FLAGS)

bench-quick: $(BENCH)/bench
	$< --quick --device $(DEVICE) $(BENCH_FLAGS)

# The variables are PoCL's and NVIDIA's: no kernel cache, little memory, and a crowd of threads.
bench-probes: $(BENCH)/probes $(BENCH)/bench $(if $(MPI_PACKAGE),$(BENCH)/across_ranks)
	@printf 'cold: '; POCL_KERNEL_CACHE=0 CUDA_CACHE_DISABLE=1 $< start-up $(DEVICE)
	@$< start-up $(DEVICE) > /dev/null; printf 'warm: '; $< start-up $(DEVICE)
	@for probe in host-time check-time small strides transfer algorithms; do $< $$probe $(DEVICE); done
	@POCL_MEMORY_LIMIT=1 $< growth $(DEVICE)
	@echo '16 driver threads:'; POCL_MAX_PTHREAD_COUNT=16 $(BENCH)/bench --device $(DEVICE) --no-peers --only 'integer sums' > /dev/null
	@$(if $(MPI_PACKAGE),POCL_MAX_PTHREAD_COUNT=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 mpirun $(BENCH)/across_ranks)
