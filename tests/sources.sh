# For scripts that build a copy of the project.

# Copies the working tree, with its uncommitted changes and without anything that was built, into a new directory.
copy_sources() {
    mkdir "$1"
    tar -c --exclude=target --exclude=.git --exclude=./tests/logs . | tar -x -C "$1"
}
