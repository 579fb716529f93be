# make test-gpu-compilers [GPU_TOOLS=FOLDER] [ONLY=TEXT]; see docs/gpu-compilers.md.

GPU_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pscan-ci/gpu-compilers

$(BUILD)/tests/compilers/nvidia_front_end: $(BUILD)/tests/compilers/nvidia_front_end.o $(INSIDES)
	$(LINK) -ldl

.PHONY: test-gpu-compilers
test-gpu-compilers: $(BUILD)/pscan-gen $(BUILD)/tests/compilers/nvidia_front_end
	@tests/compilers/fetch '$(GPU_TOOLS)'
	@$(LUA) tests/compilers/run.lua '$(abspath $(BUILD))' '$(abspath $(GPU_TOOLS))' '$(ONLY)'
