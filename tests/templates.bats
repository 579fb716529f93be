#!/usr/bin/env bats
# The kernels as text for people, and the templates as a maintainer changes them.

bats_require_minimum_version 1.5.0
load support/budget

TARGETS='cpu cpu-avx512 nvidia amd gpu-sub-groups gpu minimal'

gen() { "$TEST_BUILD/pscan-gen" "$@"; }
edited_gen() { "$TEST_BUILD/tests/edited/pscan-gen" "$@"; }

# NVIDIA's compiler takes the keyword asm, which clang's OpenCL lacks.
has_nothing_unused() {
    local machine=x86_64-linux
    [ "$1" = nvidia ] && machine=nvptx64-nvidia-nvcl
    [ "$1" = amd ] && machine='amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib'
    cat >"$BATS_TEST_TMPDIR/kernel.cl"
    clang -x cl -cl-std=CL1.2 -cl-no-stdinc -Xclang -finclude-default-header -Dasm=__asm__ \
        -target $machine -fsyntax-only -Werror -Wno-psabi -Wunused-function -Wunused-macros \
        -Wunused-variable "$BATS_TEST_TMPDIR/kernel.cl"
}

@test "a flat integer sum is short, says how to launch it, and has nothing unused" {
    for target in $TARGETS; do
        for count in 1000 100000000; do
            for problem in inclusive:sum:u32 exclusive:sum:u8:u32:reverse exclusive:sum:i64; do
                run -0 gen --target "$target" --count $count $problem
                # A tile on a shelf has the code to shift its vectors, and to stand in for another.
                [ "$(wc -l <<<"$output")" -le "$([[ $output == *=leaves* ]] && echo 620 || echo 400)" ]
                opening=$(sed '/^$/q' <<<"$output")
                [[ $opening == *'To run a call, launch'*'pscan_scan in groups of'* ]]
                has_nothing_unused "$target" <<<"$output"
            done
        done
    done
}

@test "the check for unused code can fail" {
    run ! has_nothing_unused cpu <<<"$(gen inclusive:sum:u32) INLINE int idle(void) { return 0; }"
    [[ $output == *"unused function 'idle'"* ]]
}

# Whether the kernel's assembly for a processor has an instruction, and moves no lanes one by one.
uses() {
    local processor=$1 instruction=$2
    shift 2
    gen "$@" | clang -x cl -cl-std=CL1.2 -cl-no-stdinc -Xclang -finclude-default-header -O1 -S -o - - \
        -target x86_64-linux -march="$processor" -Wno-psabi >"$BATS_TEST_TMPDIR/kernel.s"
    grep -qE "^\s$instruction\s" "$BATS_TEST_TMPDIR/kernel.s" &&
        ! grep -q 'call.*shuffle' "$BATS_TEST_TMPDIR/kernel.s"
}

@test "lanes move by the processor's own instructions, on AVX2 and on AVX-512" {
    uses haswell vpshufb select:u8
    uses haswell vpshufb select:i16
    uses haswell 'vperm(d|ps)' select:i64
    uses haswell 'vperm(d|ps)' --shape tiny inclusive:sum:f32:axis
    uses skylake-avx512 vpermw --target cpu-avx512 select:i16
    uses skylake-avx512 vpcompressd --target cpu-avx512 select:u32
    uses skylake-avx512 vpcompressq --target cpu-avx512 select:i64
    uses skylake-avx512 'vperm(d|ps)' --target cpu-avx512 --shape tiny inclusive:sum:f64:axis
    uses icelake-server vpcompressb --target cpu-avx512 select:u8
    uses icelake-server vpcompressw --target cpu-avx512 select:i16
    run ! uses nehalem movups select:u32
}

@test "reworded comments leave winners tuned, and an algorithm is added as a template alone" {
    edited_gen inclusive:sum:u32 algorithm=chained | grep -q '// Reworded: '
    edited_gen --list inclusive:sum:u32 | grep -q '^algorithm=the_other_single_pass,'
    tune_through 6 "$TEST_BUILD/pscan-tune" --device "$TEST_DEVICE" --db "$BATS_TEST_TMPDIR/tuning.db" \
        --problem inclusive:sum:u32 --largest 4096
    run -0 "$TEST_BUILD/tests/edited/check" "$BATS_TEST_TMPDIR/tuning.db"
    [ "$(grep -c '^ok ' <<<"$output")" = 2 ]
}
