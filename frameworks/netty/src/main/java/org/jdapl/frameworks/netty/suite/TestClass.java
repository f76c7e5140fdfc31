package org.jdapl.frameworks.netty.suite;

import static org.jdapl.frameworks.netty.suite.Traffic.LONG;
import static org.jdapl.frameworks.netty.suite.Traffic.NONE;
import static org.jdapl.frameworks.netty.suite.Traffic.PLAIN_PEER;
import static org.jdapl.frameworks.netty.suite.Traffic.SHORT;
import static org.jdapl.frameworks.netty.suite.Traffic.UNPAIRED_WRITE;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectIteration;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import io.netty.handler.ssl.SslContextBuilder;
import io.netty.testsuite.transport.socket.CompositeBufferGatheringWriteTest;
import io.netty.testsuite.transport.socket.SocketAutoReadTest;
import io.netty.testsuite.transport.socket.SocketBufReleaseTest;
import io.netty.testsuite.transport.socket.SocketCancelWriteTest;
import io.netty.testsuite.transport.socket.SocketChannelEOFTest;
import io.netty.testsuite.transport.socket.SocketChannelNotYetConnectedTest;
import io.netty.testsuite.transport.socket.SocketCloseForciblyTest;
import io.netty.testsuite.transport.socket.SocketConditionalWritabilityTest;
import io.netty.testsuite.transport.socket.SocketConnectTest;
import io.netty.testsuite.transport.socket.SocketDataReadInitialStateTest;
import io.netty.testsuite.transport.socket.SocketEchoTest;
import io.netty.testsuite.transport.socket.SocketExceptionHandlingTest;
import io.netty.testsuite.transport.socket.SocketFileRegionTest;
import io.netty.testsuite.transport.socket.SocketFixedLengthEchoTest;
import io.netty.testsuite.transport.socket.SocketGatheringWriteTest;
import io.netty.testsuite.transport.socket.SocketHalfClosedTest;
import io.netty.testsuite.transport.socket.SocketMultipleConnectTest;
import io.netty.testsuite.transport.socket.SocketObjectEchoTest;
import io.netty.testsuite.transport.socket.SocketReadPendingTest;
import io.netty.testsuite.transport.socket.SocketRstTest;
import io.netty.testsuite.transport.socket.SocketShutdownOutputByPeerTest;
import io.netty.testsuite.transport.socket.SocketShutdownOutputBySelfTest;
import io.netty.testsuite.transport.socket.SocketSpdyEchoTest;
import io.netty.testsuite.transport.socket.SocketSslEchoTest;
import io.netty.testsuite.transport.socket.SocketSslGreetingTest;
import io.netty.testsuite.transport.socket.SocketSslSessionReuseTest;
import io.netty.testsuite.transport.socket.SocketStartTlsTest;
import io.netty.testsuite.transport.socket.SocketStringEchoTest;
import io.netty.testsuite.transport.socket.TrafficShapingHandlerTest;
import io.netty.testsuite.transport.socket.WriteBeforeRegisteredTest;
import java.util.List;
import org.junit.jupiter.api.TestInfo;
import org.junit.platform.engine.DiscoverySelector;

/** A class of JUnit tests that the suite runs. */
record TestClass(Class<?> type, Traffic traffic) {
    /**
     * Netty's classes for stream sockets, which all stay on the loopback, and one of ours. Left out are
     * SocketConnectionAttemptTest, which dials an outside address, ServerSocketSuspendTest, which Netty has disabled, and
     * SocketSslClientRenegotiateTest and SocketSslLargeCertificateTest, which need OpenSSL.
     *
     * <p>Those with a plain peer come last, so that bytes which they leave on their way count for no other class.
     */
    static final List<TestClass> ALL = List.of(
            new TestClass(CompositeBufferGatheringWriteTest.class, SHORT),
            new TestClass(SocketAutoReadTest.class, SHORT),
            // Its server may write after the client has closed.
            new TestClass(SocketBufReleaseTest.class, UNPAIRED_WRITE),
            new TestClass(SocketCancelWriteTest.class, SHORT),
            new TestClass(SocketChannelNotYetConnectedTest.class, SHORT),
            new TestClass(SocketCloseForciblyTest.class, NONE),
            new TestClass(SocketConditionalWritabilityTest.class, LONG),
            new TestClass(SocketConnectTest.class, SHORT),
            // One of its clients waits for a write before the server accepts.
            new TestClass(SocketDataReadInitialStateTest.class, UNPAIRED_WRITE),
            new TestClass(SocketEchoTest.class, SHORT),
            new TestClass(SocketExceptionHandlingTest.class, SHORT),
            new TestClass(SocketFileRegionTest.class, SHORT),
            new TestClass(SocketFixedLengthEchoTest.class, SHORT),
            new TestClass(SocketGatheringWriteTest.class, SHORT),
            new TestClass(SocketHalfClosedTest.class, SHORT),
            new TestClass(SocketMultipleConnectTest.class, NONE),
            new TestClass(SocketObjectEchoTest.class, SHORT),
            new TestClass(SocketReadPendingTest.class, SHORT),
            new TestClass(SocketRstTest.class, NONE),
            new TestClass(SocketSpdyEchoTest.class, SHORT),
            new TestClass(SocketSslEchoTest.class, LONG),
            new TestClass(SocketSslGreetingTest.class, SHORT),
            new TestClass(SocketSslSessionReuseTest.class, SHORT),
            new TestClass(SocketStartTlsTest.class, SHORT),
            new TestClass(SocketStringEchoTest.class, SHORT),
            new TestClass(TrafficShapingHandlerTest.class, LONG),
            new TestClass(WriteBeforeRegisteredTest.class, NONE),
            new TestClass(RebuildSelectorsTest.class, LONG),
            new TestClass(SocketChannelEOFTest.class, PLAIN_PEER),
            new TestClass(SocketShutdownOutputByPeerTest.class, PLAIN_PEER),
            new TestClass(SocketShutdownOutputBySelfTest.class, PLAIN_PEER));

    String name() {
        return type.getSimpleName();
    }

    /** These close a new connection at once, or count on a first write that completes at once. */
    boolean needsGate() {
        return type == SocketBufReleaseTest.class || type == SocketHalfClosedTest.class || type == SocketRstTest.class;
    }

    List<DiscoverySelector> selectors() {
        if (type != SocketSslSessionReuseTest.class) {
            return List.of(selectClass(type));
        }
        // The second case of the second method needs OpenSSL.
        Class<?>[] parameters = {SslContextBuilder.class, SslContextBuilder.class, TestInfo.class};
        return List.of(
                selectMethod(type, "testSslSessionReuse", parameters),
                selectIteration(selectMethod(type, "testSslSessionTrustManagerResumption", parameters), 0));
    }
}
