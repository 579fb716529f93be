# Runs steps within a deadline, and keeps their report. The caller sets report, and deadline
# as a value of SECONDS.
# shellcheck disable=SC2154

# A step that ignores the signal to stop is killed this much later.
GRACE=2
outcomes=() failures=0 unfinished=0 interrupted=''
trap 'interrupted=yes' HUP INT TERM

say() {
    printf '%s\n' "$@" >>"$report"
    printf '%s\n' "$@"
}

note_outcome() {
    case $1 in
    FAILED) failures=$((failures + 1)) ;;
    'CUT SHORT' | 'NOT RUN') unfinished=$((unfinished + 1)) ;;
    esac
    outcomes+=("$(printf '%-10s %s' "$1" "$2")")
    say "${outcomes[-1]}"
}

# Appends a command's output to the report, and sets output, status and stopped: limited SECONDS COMMAND...
# There is no pipe, which a process that is stuck in a driver could hold open.
limited() {
    local start=$SECONDS before
    before=$(wc -c <"$report")
    timeout --preserve-status --kill-after $GRACE "$@" >>"$report" 2>&1 </dev/null &
    [ "$interrupted" ] || wait $! 2>/dev/null
    status=$?
    if [ "$interrupted" ]; then
        kill $! 2>/dev/null
        wait $! 2>/dev/null
        status=$?
    fi
    stopped=''
    if ((status > 128)) && { [ "$interrupted" ] || ((SECONDS - start >= $1)); }; then
        stopped=yes
    fi
    output=$(tail -c +$((before + 1)) "$report" | tr -d '\0')
}

# step SECONDS TITLE COMMAND... succeeds if the command does, in time. If they are set, output that
# matches the expression `bad` is a failure, and `partial` an early end; and a failure of a step
# that is `optional` does not count.
step() {
    local limit=$1 title=$2 start=$SECONDS left=$((deadline - GRACE - SECONDS)) took
    ((limit <= left)) || limit=$left
    output=''
    printf '\n==== %s\n' "$title" >>"$report"
    if [ "$interrupted" ] || ((limit < 1)); then
        note_outcome 'NOT RUN' "$title ($([ "$interrupted" ] && echo interrupted || echo no time left))"
        return 1
    fi
    limited "$limit" "${@:3}"
    took="$((SECONDS - start)) s"
    if [[ ${bad:-} && $output =~ $bad ]]; then
        note_outcome FAILED "$title ($took)"
    elif [ "$stopped" ] && [ "$interrupted" ]; then
        note_outcome 'CUT SHORT' "$title (interrupted after $took)"
    elif [ "$stopped" ]; then
        note_outcome 'CUT SHORT' "$title (slow or hung: stopped at its limit of $limit s)"
    elif ((status)) && [ "${optional:-}" ]; then
        note_outcome 'left out' "$title (${output##*$'\n'})"
    elif ((status)); then
        note_outcome FAILED "$title ($took, exit status $status)"
    elif [[ ${partial:-} && $output =~ $partial ]]; then
        note_outcome 'CUT SHORT' "$title ($took: ${BASH_REMATCH[0]})"
    else
        note_outcome ok "$title ($took)"
        return 0
    fi
    return 1
}

finish() {
    printf '%s\n' '' '==== Summary' "${outcomes[@]}" >>"$report"
    say '' "$failures failed and $unfinished did not finish, in $SECONDS s. The report is $report"
    exit $((failures ? 1 : unfinished ? 3 : 0))
}
