package org.jdapl.benchmarks;

import java.util.List;

/** A row with its samples, for each JDK in turn. */
record Line(Row row, String otherName, List<Samples> samples) {}
