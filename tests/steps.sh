# For tests/run: runs steps, keeps their logs in tests/logs, and reports where the time went.

logs=tests/logs
step_lines=() failed_steps=() class_times=
# Whether the exit status 77 means that a step is skipped, and not that it has failed.
may_skip=false
# Debian's Maven prints this even in batch mode.
colour_reset='\x1b\[0m'

# Prints the milliseconds and the class of each case that a step ran, with the suites' runner or with Maven.
case_times() {
    sed -nE "s/$colour_reset//g"'; s/^(pass|FAIL|SKIP) +([0-9]+) ms ([A-Za-z0-9]+)\..*/\2 \3/p' "$logs/$1.log"
    find ./*/target/surefire-reports -name 'TEST-*.xml' -newer "$logs/started" -exec cat {} + 2>/dev/null |
        sed -nE 's/.*<testcase .* classname="[a-z.]*([A-Za-z0-9]+)" time="([0-9.,]+)".*/\2 \1/p' |
        awk '{ gsub(",", "", $1); print $1 * 1000, $2 }'
}

# Takes a file and a command, and copies the output from that file. With a pipe, a process that the command left behind
# would hold up the step. Run it in a subshell.
run_with_log() {
    local shell=$BASHPID
    : >"$1"
    tail -n +1 -f -s 0.1 --pid="$shell" "$1" &
    "${@:2}" >>"$1" 2>&1 </dev/null
}

# Takes a name and a command, and returns its exit status. Only the log has the cases that pass or are skipped.
step() {
    local name=$1 start=$SECONDS status=0 outcome=passed
    printf '\n=== %s\n' "$name"
    mkdir -p $logs
    touch $logs/started
    run_with_log "$logs/$name.log" "${@:2}" |
        sed -u -E "s/$colour_reset//g; /^(pass|SKIP) +[0-9]+ ms |^Picked up JAVA_TOOL_OPTIONS/d" || status=$?
    if ((status == 77)) && $may_skip; then
        outcome='SKIPPED, since this machine cannot run it'
    elif ((status)); then
        outcome="FAILED: see $logs/$name.log"
        failed_steps+=("$name")
    fi
    step_lines+=("$(printf '%6d s  %-12s %s' $((SECONDS - start)) "$name" "$outcome")")
    class_times+=$(case_times "$name" |
        awk -v step="$name" '{ ms[$2] += $1 } END { for (c in ms) printf "%6.0f s  %s (%s)\n", ms[c] / 1000, c, step }' ||
        true)$'\n'
    rm $logs/started
    return "$status"
}

# Prints the report, and fails if a step did.
report_steps() {
    printf '\n=== The slowest classes\n'
    sort -rn <<<"$class_times" | awk 'NF && ++n <= 10'
    printf '\n=== The steps\n'
    printf '%s\n' "${step_lines[@]}"
    printf '%6d s  in all\n' "$SECONDS"
    ((${#failed_steps[@]} == 0)) || { printf '\ntests/run: FAILED: %s\n' "${failed_steps[*]}"; return 1; }
}
