#!/usr/bin/env bats
# pscan-gen, and what its output is to a compiler other than the device's.

bats_require_minimum_version 1.5.0

gen() { "$TEST_BUILD/pscan-gen" "$@"; }

compile() {
    clang -x cl -cl-no-stdinc -Xclang -finclude-default-header -Werror -Wno-pass-failed "$@" -
}

@test "any listed variant prints as self-contained OpenCL" {
    for target in cpu gpu minimal; do
        for variant in $(gen --target $target --list exclusive:sum:i32:i64 | awk 'NR % 397 == 1'); do
            gen --target $target exclusive:sum:i32:i64 "$variant" >"$BATS_TEST_TMPDIR/kernel.cl"
            grep -q -x "// $variant" "$BATS_TEST_TMPDIR/kernel.cl"
            compile -cl-std=CL1.2 -target spir64 -fsyntax-only <"$BATS_TEST_TMPDIR/kernel.cl"
        done
    done
}

@test "the list has the four required parameters and wide vectors" {
    run -0 gen --list --target nvidia --algorithm blelloch inclusive:sum:i64
    [[ ${lines[0]} == *block_size=*items_per_thread=*padding=*vector_width=* ]]
    gen inclusive:sum:i32:i64 vector_width=4 | grep -q 'CONVERT(ulong4'
}

@test "NVIDIA's kernels compile to PTX with wide loads and shuffles" {
    for problem in inclusive:sum:u32 exclusive:sum:f32 reduce:max:f64 select:u32 inclusive:sum:u32:keys; do
        # NVIDIA's compiler takes the keyword asm, which clang's OpenCL lacks.
        gen --target nvidia $problem | compile -cl-std=CL1.2 -Dasm=__asm__ -O2 -S \
            -target nvptx64-nvidia-nvcl -march=sm_80 -o "$BATS_TEST_TMPDIR/kernel.ptx"
        grep -q -E 'ld\.global\.v[24]' "$BATS_TEST_TMPDIR/kernel.ptx"
        grep -q 'shfl\.sync' "$BATS_TEST_TMPDIR/kernel.ptx"
        grep -q 'ld\.relaxed\.gpu' "$BATS_TEST_TMPDIR/kernel.ptx"
    done
}

@test "bad input is named" {
    run -1 gen inclusive:sum:i32 vector_width=3
    [[ $output == *'vector_width is one of'* ]]
    run -1 gen --target toaster inclusive:sum:i32
    [[ $output == *"'toaster' is not one of"* ]]
    run -1 gen --source absent.cl inclusive:custom:i32
    [[ $output == *'absent.cl: No such file'* ]]
    run -1 gen --source /dev/zero inclusive:custom:i32
    [[ $output == *'longer than the limit'* ]]
}
