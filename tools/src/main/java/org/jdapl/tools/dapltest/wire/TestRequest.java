package org.jdapl.tools.dapltest.wire;

import java.nio.ByteBuffer;
import java.util.List;

/** What a client asks of a server (C's command). A request that exists is well-formed. */
public sealed interface TestRequest permits TransactionRequest, PerformanceRequest, QuitRequest {
    /** The length of each message on the control connection. */
    int MESSAGE_BYTES = 8192;

    /** The most data connections of one client. */
    int MAX_CONNECTIONS = 1024;

    /** Returns how many data connections the test has. */
    int connections();

    /** Returns the operations that each connection repeats. */
    List<TestTransfer> transfers();

    /** Returns the control message that follows the {@link ClientInfo}. */
    ByteBuffer encode(ClientFlags flags);
}
