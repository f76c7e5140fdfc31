# For scripts that build a copy of the project.

# Copies the working tree, with its uncommitted changes and without anything that was built, into a new directory.
copy_sources() {
    mkdir "$1"
    tar -c --exclude=target --exclude=.git --exclude=./tests/logs . | tar -x -C "$1"
}

# Creates a Maven repository in a new directory. It shares all but jdapl with the user's, so that nothing is downloaded twice.
make_repository() {
    local group
    mkdir -p "$1/org"
    for group in ~/.m2/repository/*/ ~/.m2/repository/org/*/; do
        group=${group%/}
        [[ $group == */repository/org || $group == */org/jdapl ]] || ln -s "$group" "$1/${group##*/.m2/repository/}"
    done
}
