package org.jdapl.internal.scm;

import static org.testng.Assert.assertEquals;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jdapl.dat.DatException;
import org.jdapl.dat.EventType;
import org.jdapl.dat.ReturnType;
import org.jdapl.internal.common.cm.CmConnection;
import org.jdapl.internal.common.cm.CmContext;
import org.jdapl.internal.common.config.Log;
import org.jdapl.internal.common.config.Settings;
import org.jdapl.internal.common.device.Device;
import org.jdapl.internal.common.device.DeviceAttributes;
import org.jdapl.internal.common.device.QualifierDirectory;
import org.jdapl.internal.common.device.QueuePair;
import org.jdapl.internal.common.device.address.FabricAddress;
import org.jdapl.internal.common.device.address.Gid;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;

/** A CM on a port like Soft-RoCE's, and plain sockets on loopback that play C's part. */
abstract class ScriptedPeerCase {
    static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    static final String OWN_FIRST = "fe800000 00000000 505400ff fe123456";
    static final String OWN_ROUTABLE = "00000000 00000000 0000ffff c0000201";
    static final String PEER_FIRST = "fe800000 00000000 00000000 000000bb";
    static final String PEER_ROUTABLE = "00000000 00000000 0000ffff c0000202";
    static final String MARKER = "0000dead";
    static final String RTU = "00090005";
    static final int ALTERNATE = 92;

    ManualScheduler scheduler;
    ScmConnectionManager cm;
    RecordingEndpoint owner;
    CmConnection connection;
    Socket peer;
    boolean hasFirstGid;
    QualifierDirectory directory;
    private final List<Closeable> sockets = new ArrayList<>();

    @BeforeMethod
    public void openCm() {
        scheduler = new ManualScheduler();
        owner = new RecordingEndpoint();
        hasFirstGid = true;
        directory = null;
        Device device = RecordingEndpoint.stub(
                Device.class,
                Map.of(
                        "directory",
                        () -> Optional.ofNullable(directory),
                        "networkInterfaces",
                        List::of,
                        "address",
                        () -> port(OWN_ROUTABLE),
                        "firstAddress",
                        this::firstAddress,
                        "pathMtu",
                        () -> 1024,
                        "attributes",
                        () -> new DeviceAttributes(
                                "fake0",
                                1,
                                64,
                                4,
                                4096,
                                16,
                                64,
                                1024,
                                Set.of(),
                                new DeviceAttributes.Identity("fake", "0", 0, new Gid(0, 0), false),
                                new DeviceAttributes.ObjectLimits(1, 1, 1, 1, 1, 0, 0, 0, 0))));
        cm = new ScmConnectionManager(
                new CmContext(null, device, scheduler, Settings.of(Map.of("DAPL_SCM_NETDEV", "127.0.0.1")), Log.QUIET));
    }

    @AfterMethod
    public void closeAll() throws IOException {
        for (Closeable socket : sockets) {
            socket.close();
        }
        sockets.clear();
        cm.close();
        cm.free();
    }

    static byte[] hex(String text) {
        return HexFormat.of().parseHex(text.replace(" ", ""));
    }

    static FabricAddress port(String gid) {
        return new FabricAddress(0, Gid.of(hex(gid)));
    }

    /** Returns C's message from queue pair 0x34, which serves 2 reads and has an MTU of 512, with the data "xyz". */
    static byte[] fromC(int version, int op, String afterHeader) {
        return hex("%04x%04x".formatted(version, op) + "00000000 00000000 00000000 00030000 00000000 00000000"
                + "02000000 02000000 00000000 00000034" + PEER_FIRST + "00000002 0200c07e 7f000001"
                + "00".repeat(20 + 56) + afterHeader + "78797a");
    }

    /** Returns what we send with the data "abc", given our end of the TCP connection. */
    static byte[] fromUs(int op, int mtuCode, int tcpPort, String alternate) {
        return hex("0009%04x".formatted(op) + "00000000 00000000 00000000 00030000 00000000 00000000 04000000"
                + "%02x000000".formatted(mtuCode) + "00000000 00000012" + OWN_FIRST + "00000002"
                + "0200%04x 7f000001".formatted(tcpPort) + "00".repeat(20) + alternate + "00".repeat(28) + "616263");
    }

    static String alternate(int queuePair, String gid) {
        return "00000000 %08x".formatted(queuePair) + gid + "6a640102";
    }

    static byte[] patched(byte[] message, int offset, String patch) {
        return ByteBuffer.wrap(message.clone()).put(offset, hex(patch)).array();
    }

    static QueuePair.ConnectParams params(String own, String other, int mtu, int readsOut) {
        return new QueuePair.ConnectParams(port(own), port(other), 0x34, mtu, 4, readsOut);
    }

    static long qualifierOf(ServerSocket server) {
        return server.getLocalPort() - 1000L;
    }

    <T extends Closeable> T closeLater(T socket) {
        sockets.add(socket);
        return socket;
    }

    Socket prepare(Socket socket) throws IOException {
        closeLater(socket).setTcpNoDelay(true);
        socket.setSoTimeout(20_000);
        return socket;
    }

    void send(byte[] bytes) throws IOException {
        peer.getOutputStream().write(bytes);
    }

    /** Has the CM read each byte by itself. */
    void trickle(byte[] bytes) throws IOException {
        for (byte one : bytes) {
            peer.getOutputStream().write(one);
            scheduler.next();
        }
    }

    void expect(byte[] bytes) throws IOException {
        assertEquals(
                HexFormat.of().formatHex(peer.getInputStream().readNBytes(bytes.length)),
                HexFormat.of().formatHex(bytes));
    }

    void expectEndOfStream() throws IOException {
        assertEquals(peer.getInputStream().read(), -1);
    }

    void expectEvents(EventType... expected) {
        scheduler.until(() -> owner.events.size() >= expected.length);
        assertEquals(owner.events, List.of(expected));
    }

    void breakQueuePair() {
        owner.onConnect = agreed -> {
            throw new DatException(ReturnType.INVALID_ADDRESS, "no such GID");
        };
    }

    private FabricAddress firstAddress() {
        if (!hasFirstGid) {
            throw new DatException(ReturnType.INVALID_ADDRESS, "no GID 0");
        }
        return port(OWN_FIRST);
    }
}
