# How Lua is linked: PRIVATE_LUA is an archive to link in, or LUA_LIBS names a shared library.

ifdef SHARED_LUA
# A host's own Lua, of whatever version, can take over the symbols of a shared one.
PRIVATE_LUA :=
LUA_LIBS := $(call package,--libs $(LUA_PACKAGE))
else
LUA_ARCHIVE ?= $(call package,--variable=libdir $(LUA_PACKAGE))/lib$(LUA_PACKAGE).a
PRIVATE_LUA := $(BUILD)/liblua.a
LUA_LIBS :=

# Debian's archive refers to the standard streams in a way that a shared library cannot hold. They
# are pointed at stand-ins in gen/interpreter.c, which also removes the functions that use them.
$(PRIVATE_LUA): $(LUA_ARCHIVE)
	@mkdir -p $(@D)
	$(OBJCOPY) $(foreach stream,stdin stdout stderr,--redefine-sym $(stream)=lua_no_$(stream)) $< $@
endif
