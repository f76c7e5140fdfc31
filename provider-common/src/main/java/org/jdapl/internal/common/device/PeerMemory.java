package org.jdapl.internal.common.device;

import java.nio.ByteBuffer;

/**
 * A region of the peer that is mapped into this process. Plain stores to it keep none of DAT's promises about completions,
 * order and revocation, so the public API does not offer it.
 *
 * @param bytes stays safe to touch for as long as it is reachable, whatever the peer does
 * @param release gives the memory up. It must run once
 */
public record PeerMemory(ByteBuffer bytes, Runnable release) {}
