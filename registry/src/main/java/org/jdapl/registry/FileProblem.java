package org.jdapl.registry;

/** A problem, printed in the form that compilers use. */
record FileProblem(String file, int line, int field, String message) implements Problem {
    @Override
    public String toString() {
        return file + (line == 0 ? "" : ":" + line) + (field == 0 ? "" : ": field " + field) + ": " + message;
    }
}
