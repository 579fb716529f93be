#!/usr/bin/env bats
# Programs built on the released headers, run against today's shared libraries.

bats_require_minimum_version 1.5.0
load support/ranks

RELEASED=tests/released

# Builds a frozen program, which can see no header of today's: build NAME FLAG...
build() {
    cc -std=c11 -DCL_TARGET_OPENCL_VERSION=120 -I$RELEASED "$RELEASED/$1.c" -o "$BATS_TEST_TMPDIR/$1" \
        -L"$TEST_BUILD" -Wl,-rpath,"$TEST_BUILD" "${@:2}" -lpscan -lOpenCL
    # A new soname would leave the programs that are already built behind.
    objdump -p "$BATS_TEST_TMPDIR/$1" | grep -q 'NEEDED *libpscan.so.0$'
}

@test "the frozen headers are those of 0.1.0, and the programs use all their functions and members" {
    [ "$(cat $RELEASED/pscan.h $RELEASED/pscan_mpi.h | cksum)" = '4112615353 6982' ]
    functions=$(grep -h -o 'pscan_[a-z_]*(' $RELEASED/pscan*.h | grep -v -x -e 'pscan_mpi(')
    members=$(sed -n '/^typedef struct {/,/^}/ s,/\*.*,,; /^typedef struct {/,/^}/ p' $RELEASED/pscan.h |
        grep '^ ' | grep -o '[a-z_]\+[,;]' | sed 's/\(.*\)./.\1 =/')
    [ "$(wc -l <<<"$functions") $(wc -l <<<"$members")" = '12 32' ]
    while read -r use; do
        grep -q -F "$use" $RELEASED/on_*.c $RELEASED/check.h || { echo "no program has $use"; return 1; }
    done <<<"$functions"$'\n'"$members"
}

@test "structs, enums and functions are as released, on 64 and 32 bits" {
    # shellcheck disable=SC2046 # a list of words
    for target in x86_64-linux-gnu aarch64-linux-gnu i386-linux-gnu armv7-linux-gnueabihf; do
        for headers in $RELEASED runtime/include; do
            clang -target $target -std=c11 -ffreestanding -fsyntax-only -I$headers \
                $(pkg-config --cflags OpenCL) -idirafter /usr/include $RELEASED/layout.c
        done
    done
}

@test "a released program on host arrays" {
    build on_host
    "$BATS_TEST_TMPDIR/on_host"
}

@test "a released program on its own buffers" {
    build on_buffers
    "$BATS_TEST_TMPDIR/on_buffers"
}

@test "a released program across MPI ranks" {
    [ -e "$TEST_BUILD/libpscan_mpi.so" ] || skip 'pscan was built without MPI'
    # shellcheck disable=SC2046 # a list of words
    build on_ranks -lpscan_mpi $(pkg-config --cflags --libs "$TEST_MPI_PACKAGE")
    objdump -p "$BATS_TEST_TMPDIR/on_ranks" | grep -q 'NEEDED *libpscan_mpi.so.0$'
    ranks 3 "$BATS_TEST_TMPDIR/on_ranks"
}
