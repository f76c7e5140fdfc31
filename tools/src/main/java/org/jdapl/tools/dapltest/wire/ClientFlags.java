package org.jdapl.tools.dapltest.wire;

/**
 * The flags that a client sends with every command, and that a server does not need.
 *
 * @param server the text of {@code -s}
 * @param entry the client's entry of dat.conf
 * @param quality DAT's code for the quality of service
 * @param qualifier that of the control connection
 */
public record ClientFlags(String server, String entry, int quality, boolean debug, long qualifier) {}
