# A busy machine may spend a short budget before a winner is stored. So this runs a tuner again with
# twice the budget until it ends by itself, and prints what the last run said:
# tune_through SECONDS COMMAND...
tune_through() {
    local budget said
    for budget in "$1" $(($1 * 2)) $(($1 * 4)) $(($1 * 8)); do
        said=$("${@:2}" --budget "$budget") || { echo "$said"; return 1; }
        [[ $said == *'The budget is spent'* ]] || { echo "$said"; return; }
    done
    echo "$said"
    return 1
}
