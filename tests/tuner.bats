#!/usr/bin/env bats
# pscan-tune, as its users run it.

bats_require_minimum_version 1.5.0
load support/budget

PROBLEM=exclusive:sum:i32

tune() { "$TEST_BUILD/pscan-tune" --device "$TEST_DEVICE" "$@"; }
planted() { "$TEST_BUILD/tests/planted/pscan-tune" --device "$TEST_DEVICE" "$@"; }
ask() { sqlite3 -cmd '.timeout 20000' "$DB" "$1"; }

wait_until() {
    for _ in $(seq 600); do
        if eval "$1" 2>/dev/null; then return; fi
        sleep 0.1
    done
    return 1
}

# Runs one_to_eight.c with the database, and with its choice logged.
example() {
    PSCAN_DB=$DB PSCAN_LOG=1 "$BATS_FILE_TMPDIR/one_to_eight" 2>&1
}

setup_file() {
    cc -Iruntime/include docs/examples/one_to_eight.c "$TEST_BUILD/libpscan.a" \
        -lOpenCL -lsqlite3 -lm -o "$BATS_FILE_TMPDIR/one_to_eight"
    export TUNED=$BATS_FILE_TMPDIR/new/folder/tuned.db
    tune_through 30 tune --db "$TUNED" --problem $PROBLEM --problem exclusive:sum:u32 >"$BATS_FILE_TMPDIR/table"
}

setup() {
    DB=$BATS_TEST_TMPDIR/tuning.db
    cp "$TUNED" "$DB"
}

@test "a run stores a verified winner for each size class, and prints them" {
    grep -q 'Tuned 2 of 2' "$BATS_FILE_TMPDIR/table"
    grep -q 'GB/s  of copy    gain  winner' "$BATS_FILE_TMPDIR/table"
    [ "$(ask "select count(*) from best where problem = '$PROBLEM'")" -ge 5 ]
    [ "$(ask "select count(*) from best where not (gbps > 0 and percent_of_copy > 0 and
        speedup_over_default >= 1 and json_extract(params, '$.vector_width') >= 1)")" = 0 ]
    [ "$(ask "select count(*) from trials where status != 'ok'")" = 0 ]
    [ "$(ask 'select count(*) from kernels')" = "$(ask 'select count(*) from best')" ]
    for count in $(ask "select count from best where problem = '$PROBLEM'"); do
        code=$(ask "select source from kernels where (problem, count) = ('$PROBLEM', $count)" |
            clang -x cl -cl-no-stdinc -E -P -)
        grep -q -E '^(__)?kernel .*void pscan_[a-z_]+\(' <<<"$code"
        [[ $code == *'}' ]]
    done
    [ "$(ask 'select copy_gbps > 0 from devices')" = 1 ]
    ask .schema | grep -q -e '-- The winners and their speed'
}

@test "problems with the same kernel are tuned once" {
    [ "$(ask "select count(*) from trials where problem = 'exclusive:sum:u32'")" = 0 ]
    [ "$(ask 'select count(distinct problem) from best')" = 2 ]
}

@test "the runtime uses the winner, and logs it once with the command that tunes it" {
    run -0 example
    [ "$(grep -c '^pscan: tuned: ' <<<"$output")" = 1 ]
    [[ $output == *"pscan-tune --device 0 --problem $PROBLEM --db '$DB'"* ]]
    [ "$(PSCAN_DB=$DB "$BATS_FILE_TMPDIR/one_to_eight" 2>&1)" = 'scan: 0 1 3 6 10 15 21 28' ]
}

@test "a tuned device says so, and a changed template retunes only what it affects" {
    run -0 tune --db "$DB" --problem $PROBLEM
    [[ $output == *'already tuned'* ]]
    ask "delete from winner where problem != '$PROBLEM'; update winner set tuned_at = 'before';
         update winner set source_hash = '0' where count = 4096"
    tune_through 6 tune --db "$DB" --problem $PROBLEM
    [ "$(ask "select count from best where tuned_at != 'before'")" = 4096 ]
}

@test "each classic algorithm can be tuned alone, and gives the same scan" {
    for name in blelloch kogge_stone lanes hierarchical global_sweep; do
        DB=$BATS_TEST_TMPDIR/$name.db
        # All but the smallest class is beside the point here, and slow with these on a CPU.
        tune_through 5 tune --largest 4096 --db "$DB" --problem $PROBLEM --algorithm $name
        [ "$(ask "select count(*) from best where algorithm || params like '%$name%'")" = 1 ]
        run -0 example
        [[ $output == *"tuned: "*"$name"*"scan: 0 1 3 6 10 15 21 28" ]]
    done
}

@test "every way that a candidate can fail becomes a trial, and the run goes on" {
    rm "$DB"
    planted --largest 4096 --db "$DB" --problem inclusive:sum:u32 --algorithm planted --deadline 6 --budget 120
    outcome() {
        ask "select status || ': ' || message from trials where json_extract(params, '$.fault') = '$1'"
    }
    [[ $(outcome partial_tile) == 'wrong: output['* ]]
    [[ $(outcome offset) == 'wrong: output[-1]'* ]]
    [[ $(outcome in_place) == 'wrong: '*'in place'* ]]
    [[ $(outcome crash) == 'crashed: '* ]]
    [[ $(outcome hang) == 'timeout: no answer within 6 seconds' ]]
    [[ $(outcome syntax) == 'build_failed: '*'error'* ]]
    [[ $(ask "select json_extract(params, '$.fault') from best") =~ ^(none|race)$ ]]
}

@test "--all lists every built-in kind, operator, type and layout" {
    # The words that could stand where NAME has a wrong one: built_in NAME
    built_in() { "$TEST_BUILD/pscan-gen" "$1" 2>&1 | sed -E 's/.*\(one of (.*)\).*/\1/; s/,|custom|select//g'; }
    jobs_of() { tune --db "$DB" --largest 1 --budget 0.1 "$@" 2>&1 | sed -n -E 's/^Tuned [0-9]+ of ([0-9]+) .*/\1/p'; }
    types=$(built_in inclusive:sum:_)
    ops=$(built_in inclusive:_:i32)
    kinds=$(built_in _)
    if [ -z "$(jobs_of --problem inclusive:sum:f64)" ]; then
        echo '# skip: f64, which this device lacks' >&3
        types=${types/f64/}
    fi
    named=()
    for type in $types; do
        named+=(--problem "select:$type")
        for kind in $kinds; do
            for op in $ops; do
                [[ $type:$op =~ ^f.*:(and|or|xor)$ ]] || named+=(--problem "$kind:$op:$type")
            done
            for layout in axis flags offsets keys; do
                named+=(--problem "$kind:sum:$type:$layout")
                [[ $type != f* ]] || named+=(--problem "$kind:recurrence:$type:$layout")
            done
        done
    done
    # A problem counts once, so naming those that --all has adds nothing.
    all=$(jobs_of --all)
    [ "$all" -gt $((${#named[@]} / 2)) ]
    [ "$(jobs_of --all "${named[@]}")" = "$all" ]
    [ "$(jobs_of --all --problem inclusive:sum:i32:reverse)" = $((all + 1)) ]
}

@test "the budget holds, even against a hang" {
    rm "$DB"
    run -0 timeout 20 "$TEST_BUILD/tests/planted/pscan-tune" --db "$DB" --problem inclusive:sum:u32 --algorithm hang --budget 4
    [[ $output == *'in '[4-9]' s'*'The budget is spent'* ]]
}

@test "after Ctrl-C or kill -9 the worker is gone, the results are kept, and a run resumes" {
    for signal in INT KILL; do
        DB=$BATS_TEST_TMPDIR/$signal.db
        # The second problem keeps it busy until the signal comes.
        "$TEST_BUILD/pscan-tune" --device "$TEST_DEVICE" --largest 262144 --db "$DB" --problem $PROBLEM \
            --problem reduce:max:f32 --budget 30 >"$DB.out" 3>&- &
        tuner=$!
        wait_until '[ -s "$DB" ] && [ "$(ask "select count(*) from best")" -gt 0 ]'
        worker=$(pgrep -P $tuner)
        kill -$signal $tuner
        ended=0
        wait $tuner || ended=$?
        [ $ended = $((128 + $(kill -l $signal))) ]
        [ $signal = KILL ] || grep -q '^Interrupted. What was measured is kept' "$DB.out"
        wait_until "! grep -q '^State:.[^Z]' /proc/$worker/status"
        first=$(ask 'select * from best order by count desc limit 1')
        tune_through 4 tune --largest 262144 --db "$DB" --problem $PROBLEM
        [ "$(ask 'select * from best order by count desc limit 1')" = "$first" ]
        [ "$(ask "select count(*) from best where problem = '$PROBLEM'")" = 4 ]
    done
}

@test "--force starts over" {
    ask "update winner set tuned_at = 'before'"
    tune_through 4 tune --largest 4096 --db "$DB" --problem $PROBLEM --force
    [ "$(ask "select count from best where tuned_at != 'before'")" = 4096 ]
}

@test "a second tuner waits its turn" {
    "$TEST_BUILD/pscan-tune" --device "$TEST_DEVICE" --db "$DB" --all 2>"$DB.first" 3>&- &
    first=$!
    wait_until "grep -q Tuning '$DB.first'"
    tune --db "$DB" --problem $PROBLEM >"$DB.second" 2>&1 3>&- &
    second=$!
    waited=0
    wait_until "grep -q '^Waiting for another pscan-tune' '$DB.second'" || waited=$?
    kill $first
    wait $second
    [ $waited = 0 ]
    grep -q 'already tuned' "$DB.second"
}

@test "a custom operator is tuned from a file as Windows saves it" {
    printf '\xEF\xBB\xBF%s' "$(sed 's/$/\r/' docs/examples/compensated.cl)" >"$BATS_TEST_TMPDIR/saved.cl"
    tune_through 8 tune --largest 4096 --db "$DB" --source "$BATS_TEST_TMPDIR/saved.cl" --problem reduce:custom:custom:size=8
    cc -Iruntime/include docs/examples/compensated.c "$TEST_BUILD/libpscan.a" -lOpenCL -lsqlite3 -lm -o "$BATS_TEST_TMPDIR/sum"
    cd docs/examples
    PSCAN_DB=$DB PSCAN_LOG=1 "$BATS_TEST_TMPDIR/sum" 2>&1 | grep '^pscan: tuned: '

    echo 'int pscan_identity(void) { return nought; }' >"$BATS_TEST_TMPDIR/bad.cl"
    run -1 tune --db "$DB" --source "$BATS_TEST_TMPDIR/bad.cl" --problem reduce:custom:i32
    [[ $output == *source:1:*nought* ]]
}

@test "--merge brings in another machine, keeps the later results, and reads its file only" {
    other=$BATS_TEST_TMPDIR/other.db
    cp "$DB" "$other"
    sqlite3 "$other" "update winner set tuned_at = '2000-01-01', microseconds = 1e9;
        insert into device values (7, 'Far <b>away', 'p', 'd', 1, 5); update winner set device_id = 7 where count = 4096"
    before=$(cksum <"$other")
    run -0 tune --db "$DB" --merge "$other"
    [[ $output == 'Merged 2 winners'* ]]
    [ "$(ask 'select distinct device from best where microseconds = 1e9')" = 'Far <b>away' ]
    [ "$(cksum <"$other")" = "$before" ]

    PSCAN_SYSTEM_DB=$BATS_TEST_TMPDIR/system.db tune --system --merge "$DB"
    [ "$(sqlite3 "$BATS_TEST_TMPDIR/system.db" 'select count(*) from trials')" = "$(ask 'select count(*) from trials')" ]

    tune --db "$DB" --show | grep -q '^Far <b>away'
    tune --db "$DB" --report "$BATS_TEST_TMPDIR/page.html"
    grep -q 'Far &#60;b&#62;away' "$BATS_TEST_TMPDIR/page.html"
    grep -q '<svg.*Speed against size' "$BATS_TEST_TMPDIR/page.html"
    grep -q 'the device beats the host' "$BATS_TEST_TMPDIR/page.html"
    grep -q 'The best speed with each setting' "$BATS_TEST_TMPDIR/page.html"
    run -1 grep -E 'src=|https?:' "$BATS_TEST_TMPDIR/page.html"
}

@test "--show, --report and --merge roll back the commit of a writer that was killed" {
    before=$(tune --db "$DB" --show)
    kill_in_a_commit() {
        # With a cache of one page, changes reach the file before the commit.
        run -137 sqlite3 "$DB" 'pragma cache_size = 1' begin 'delete from winner' \
            'update source set text = zeroblob(1000000)' '.system kill -9 $PPID'
        [ -s "$DB-journal" ]
        run -1 cmp -s "$DB" "$TUNED"
    }
    kill_in_a_commit
    [ "$(tune --db "$DB" --show)" = "$before" ]
    kill_in_a_commit
    tune --db "$DB" --report "$BATS_TEST_TMPDIR/page.html"
    kill_in_a_commit
    tune --db "$BATS_TEST_TMPDIR/merged.db" --merge "$DB"
    [ "$(tune --db "$BATS_TEST_TMPDIR/merged.db" --show)" = "$before" ]
    [ ! -e "$DB-journal" ]
}

@test "a database of each released format opens whole" {
    for dump in tests/format_*.sql; do
        rm "$DB"
        sqlite3 "$DB" <"$dump"
        before=$(ask 'select * from best; select * from trials; select * from kernels; select * from devices')
        tune --db "$DB" --show | grep -q 'inclusive:sum:i32 (flat)'
        tune --db "$BATS_TEST_TMPDIR/merged.db" --merge "$DB"
        DB=$BATS_TEST_TMPDIR/merged.db
        [ "$(ask 'select * from best; select * from trials; select * from kernels; select * from devices')" = "$before" ]
    done
}

@test "a terminal gets a progress bar" {
    on_terminal() { script -qec "$TEST_BUILD/pscan-tune $*" /dev/null; }
    run -0 tune_through 3 on_terminal --largest 4096 --db "$DB" --problem $PROBLEM --force
    [[ $output == *'] 0:'??' left'*'best '*' GB/s'* ]]
}

@test "the queries of docs/database.md run" {
    awk -v to="$BATS_TEST_TMPDIR" '/^```sql/ { file = to "/" ++n ".sql"; next } /^```/ { file = "" } file { print > file }' docs/database.md
    ask "update trial set status = 'wrong', message = 'planted' where rowid = (select min(rowid) from trial)"
    queries=("$BATS_TEST_TMPDIR"/*.sql)
    [ ${#queries[@]} -ge 10 ]
    for query in "${queries[@]}"; do
        run -0 sqlite3 -bail "$DB" <"$query"
        [ -n "$output" ]
    done
}

@test "bad input is named, and nothing is lost" {
    refused() {
        local complaint=$1
        shift
        run ! tune "$@"
        [[ $output == *"$complaint"* ]]
    }
    echo 'notes' >"$BATS_TEST_TMPDIR/notes"
    refused "unknown type 'int'" --db "$DB" --problem inclusive:sum:int
    refused "'soon' is not a positive number" --db "$DB" --budget soon
    refused "no variant of this problem uses 'quick'" --db "$DB" --algorithm quick
    refused 'needs a free order' --db "$DB" --algorithm hierarchical --problem inclusive:sum:f32
    refused 'no device 99' --db "$DB" --device 99
    refused 'notes: not a pscan database' --db "$BATS_TEST_TMPDIR/notes"
    refused 'notes: not a pscan database' --db "$DB" --merge "$BATS_TEST_TMPDIR/notes"
    refused 'absent.db: No such file' --db "$BATS_TEST_TMPDIR/absent.db" --show
    refused 'is a database' --db "$DB" --report "$DB"
    [ "$(cat "$BATS_TEST_TMPDIR/notes")" = notes ]
    cmp "$DB" "$TUNED"
}

@test "--list, --help, --version, and a machine with no device" {
    tune --list | grep -q '^0  '
    tune --help | grep -q -e --budget
    tune --version | grep -q '^pscan-tune [0-9]'
    OCL_ICD_FILENAMES='' OCL_ICD_VENDORS=$BATS_TEST_TMPDIR run -1 tune --db "$DB"
    [[ $output == *'apt install pocl-opencl-icd'* ]]
}
