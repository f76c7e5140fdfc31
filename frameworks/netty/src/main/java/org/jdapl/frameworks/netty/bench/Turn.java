package org.jdapl.frameworks.netty.bench;

import org.jdapl.frameworks.netty.Counters;

/** A figure of each contender, taken one right after the other, and what the provider counted meanwhile. */
record Turn(double ours, double tcp, Counters counted) {}
