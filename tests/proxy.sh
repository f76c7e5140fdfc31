# For scripts that test through a proxy. They set $class_path, and have a directory $scratch.

# Adds a copy of an entry of $DAT_OVERRIDE that has a locality, under the name ENTRY-LOCALITY.
add_proxied_entry() {
    local line
    line=$(sed -n "s/^$1 \(.*\) \"\"$/$1-$2 \1 \"proxy=$2\"/p" "$DAT_OVERRIDE")
    echo "$line" >>"$DAT_OVERRIDE"
}

# Starts one with the options on standard input. Arguments go to its JVM.
start_proxy() {
    export JDAPL_PROXY_SOCKET=$scratch/proxy.sock
    cat >"$scratch/mpxyd.conf"
    java -ea --enable-native-access=ALL-UNNAMED -cp "$class_path" "$@" org.jdapl.tools.Main \
        proxy --config "$scratch/mpxyd.conf" >"$scratch/proxy.log" 2>&1 &
    proxy=$!
    until grep -qs ready "$scratch/proxy.log"; do
        kill -0 "$proxy" 2>/dev/null || { cat "$scratch/proxy.log" >&2; return 1; }
        sleep 0.1
    done
}

# Fails unless it has lasted, stops cleanly, and has had nothing to complain of.
stop_proxy() {
    local status=0
    kill "$proxy" || status=1
    wait "$proxy" || status=1
    proxy=
    if grep -Ev 'ready at|has opened|has left|it is stopping|^Picked up' "$scratch/proxy.log" >&2; then status=1; fi
    ((status == 0)) || echo "$0: THE PROXY FAILED" >&2
    return "$status"
}

clean_up() {
    [[ -z ${proxy:-} ]] || kill "$proxy"
    rm -rf "$scratch"
}
