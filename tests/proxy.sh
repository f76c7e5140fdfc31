# For scripts that test through a proxy. They set $class_path, and have a directory $scratch.

# Adds a copy of an entry of $DAT_OVERRIDE that has a locality, under the name ENTRY-LOCALITY.
add_proxied_entry() {
    local line
    line=$(sed -n "s/^$1 \(.*\) \"\"$/$1-$2 \1 \"proxy=$2\"/p" "$DAT_OVERRIDE")
    echo "$line" >>"$DAT_OVERRIDE"
}

# Starts a proxy with the options on standard input. Arguments go to its JVM. The proxy shares $assertion_log with the
# suites, so that an assertion which fails in the proxy fails the case that is running.
start_proxy() {
    export JDAPL_PROXY_SOCKET=$scratch/proxy.sock
    cat >"$scratch/mpxyd.conf"
    assertion_log=$scratch/assertions.log
    : >"$assertion_log"
    # The background job empties the log too late to hide an earlier proxy's "ready".
    : >"$scratch/proxy.log"
    java -ea --enable-native-access=ALL-UNNAMED "-Djdapl.test.assertionLog=$assertion_log" -cp "$class_path" "$@" \
        org.jdapl.tools.Main proxy --config "$scratch/mpxyd.conf" >"$scratch/proxy.log" 2>&1 &
    proxy=$!
    until grep -qs ready "$scratch/proxy.log"; do
        kill -0 "$proxy" 2>/dev/null || { cat "$scratch/proxy.log" >&2; return 1; }
        sleep 0.1
    done
}

# Fails unless the proxy is still running, stops cleanly, and has logged nothing but its clients' arrivals and departures.
stop_proxy() {
    local status=0
    kill "$proxy" || status=1
    wait "$proxy" || status=1
    proxy=
    if grep -Ev 'ready at|has opened|has left|is stopping|^Picked up' "$scratch/proxy.log" >&2; then status=1; fi
    ((status == 0)) || echo "$0: THE PROXY FAILED" >&2
    return "$status"
}

clean_up() {
    [[ -z ${proxy:-} ]] || kill "$proxy"
    rm -rf "$scratch"
}
