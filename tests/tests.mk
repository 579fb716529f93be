# The tests. $TEST_DEVICE picks the device, as numbered by pscan-tune --list.

C_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/test_*.c))
TEST_LIBS = $(LIBS) $(call package,--libs cmocka)

# cmocka hands every test a state, which none of them needs.
$(BUILD)/tests/%.o: OWN_CFLAGS += -Wno-unused-parameter

$(BUILD)/tests/test_%: $(BUILD)/tests/test_%.o $(BUILD)/tests/support/support.o $(BUILD)/embedded.o $(INSIDES)
	$(LINK) $(TEST_LIBS)
