#!/usr/bin/env bats
# The portable folder, moved elsewhere, on a host that has only bash and coreutils.
# Apart from the first two tests, stand-ins play the programs, so that they can fail and hang.

bats_require_minimum_version 1.5.0

setup_file() {
    mkdir "$BATS_FILE_TMPDIR/path"
    for tool in bash cat date dirname env head mktemp nproc realpath rm sleep tail timeout tr uname wc; do
        ln -s "$(type -P $tool)" "$BATS_FILE_TMPDIR/path"
    done
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp -r "$TEST_BUILD/tests/portable" 'a folder'
    bare=(env -i "PATH=$BATS_FILE_TMPDIR/path" "HOME=$PWD/home" 'a folder/check')
}

# stand_in SCRIPT PROGRAM...
stand_in() {
    for program in "${@:2}"; do
        printf '#!/bin/bash\n%s\n' "$1" >"$program"
    done
}

all_pass() {
    stand_in 'echo ok 1' 'a folder'/tests/test_* 'a folder/bin/bench'
    stand_in 'echo "0  GPU  Stand-in"' 'a folder/bin/pscan-tune'
}

@test "the programs start, and the benchmark does so inside Python too" {
    run -1 "${bare[@]}" 999
    [[ $output == *$'\n0  '*'There is no device 999'* ]]
    cd 'a folder'
    run -0 ./with-libraries tests/run tests/test_device_list
    run -0 ./with-libraries bin/bench --quick --problems
    run -0 ./with-libraries /usr/bin/python3 bin/bench.py --device "$TEST_DEVICE" --db '' \
        --quick --only select --csv times.csv
    # NumPy races only on a CPU.
    grep -q NumPy times.csv || ./with-libraries bin/pscan-tune --list | grep -q "^$TEST_DEVICE  GPU"
}

@test "a library of the folder is used only if the host lacks it" {
    mkdir 'a folder/lib/libabsent.so.1'
    run -0 env -i 'a folder/with-libraries' printenv LD_LIBRARY_PATH
    [ "$output" = "$(realpath 'a folder/lib/libabsent.so.1')" ]
}

@test "a run in which all passes says so, and keeps away from the user's tuning" {
    all_pass
    stand_in 'echo "0  GPU  Stand-in"; : >"$PSCAN_DB"' 'a folder/bin/pscan-tune'
    run -0 env -i PSCAN_DB="$PWD/own.db" "${bare[@]:2}"
    grep -q '^0 failed and 0 did not finish' pscan-report.txt
    [ ! -e own.db ]
}

@test "a failed test and a wrong candidate fail the run, which goes on" {
    all_pass
    stand_in 'echo not ok 1 - planted' 'a folder/tests/test_waiting'
    stand_in 'printf "0  GPU  Stand-in\n  wrong: algorithm=planted\n"' 'a folder/bin/pscan-tune'
    run -1 "${bare[@]}"
    [[ $output == *'FAILED     Tuning'*'FAILED     Waiting'*'ok         Threads'* ]]
    grep -q 'not ok 1 - planted' pscan-report.txt
}

@test "a benchmark that fails inside Python runs again without it" {
    all_pass
    stand_in '[ "$2" = --python-peers ]' python && chmod +x python
    run -1 env -i PYTHON=./python "${bare[@]:2}"
    [[ $output == *'FAILED     Benchmark'*'again without Python'*$'\n1 failed and 0'* ]]
}

@test "a step that hangs and ignores signals is cut short in time" {
    all_pass
    stand_in 'trap "" TERM; sleep 60' 'a folder/bin/bench'
    SECONDS=0
    run -3 "${bare[@]}" --seconds 5
    ((SECONDS <= 7))
    [[ $output == *'CUT SHORT  Benchmark'*'NOT RUN    Tuning'* ]]
}

@test "an interruption ends the tests, and leaves their failures in the report" {
    all_pass
    stand_in "echo not ok 1 - planted; echo \$\$ >'$PWD/pid'; exec sleep 60" 'a folder/tests/test_variants'
    "${bare[@]}" >/dev/null 3>&- &
    timeout 10 bash -c 'until [ -s pid ]; do sleep 0.1; done'
    kill $!
    wait $! || [ $? = 1 ]
    grep -q 'not ok 1 - planted' pscan-report.txt
    grep -q '^NOT RUN .*interrupted' pscan-report.txt
    [[ $(ps -o stat= -p "$(cat pid)") != [RS]* ]]
}
