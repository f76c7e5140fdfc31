package org.jdapl.tests.nio.difference;

import java.nio.channels.SocketChannel;

/** The two ends of a connection. */
record Pair(SocketChannel client, SocketChannel server) {}
