#!/usr/bin/env bats
# includes.lua must be able to fail.

bats_require_minimum_version 1.5.0

setup() { cd "$BATS_TEST_TMPDIR" || return; }
includes() { mkdir -p "${1%/*}" && echo "#include \"$2\"" >>"$1"; }
lint() { "${LUA:-lua5.4}" "$BATS_TEST_DIRNAME/includes.lua" "$@"; }

@test "includes in the folders' order pass" {
    includes tuner/search/a.c tuner/search/a.h
    includes tuner/search/a.c tuner/check/b.h
    run -0 lint tuner/search/a.c
}

@test "an include from a later folder, or from one of the same level, fails" {
    includes tuner/check/a.c tuner/search/b.h
    includes db/a.c gen/b.h
    run -1 lint tuner/check/a.c db/a.c
    [[ $output == *'includes tuner/search/b.h, against'*'includes gen/b.h, against'* ]]
}

@test "a folder with no place in the order fails" {
    includes tuner/new/a.c gen/b.h
    run -1 lint tuner/new/a.c
    [[ $output == *'tuner/new/ has no place'* ]]
}

@test "a circle through sources and headers fails" {
    includes gen/a.c gen/b.h
    includes gen/b.h gen/c.h
    includes gen/c.c gen/a.h
    run -1 lint gen/a.c gen/b.h gen/c.c
    [ "$output" = 'a circle of includes: gen/a -> gen/b -> gen/c -> gen/a' ]
}
