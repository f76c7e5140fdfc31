package org.jdapl.tools.perf;

/** What the client wants measured. */
record Plan(TestKind test, int size) {}
