/**
 * The Direct Access Transport (DAT) API, also known as uDAPL 2.0, for the JVM. DAT is an interface to remote direct
 * memory access (RDMA), in which a device moves data between the memory of two processes. The device is an RDMA card
 * (InfiniBand, RoCE or iWARP), or {@code scif0}, jdapl's shared-memory device for the processes of one host.
 *
 * <p>Transfers are asynchronous. You <em>register</em> memory, so that the device can access it. You then <em>post</em>
 * an operation on that memory, and the call returns at once. Later an <em>event</em> tells you that the operation has
 * completed. The event carries a <em>cookie</em>, which is any number that you gave to the post to identify the
 * operation.
 *
 * <h2>The objects</h2>
 *
 * <ul>
 *   <li>An {@link org.jdapl.dat.InterfaceAdapter} is an open device. Get one from {@code org.jdapl.registry.Dat.open},
 *       and create the other objects from it.
 *   <li>A {@link org.jdapl.dat.ProtectionZone} groups endpoints with the memory that those endpoints and their peers
 *       may access. A zone creates both.
 *   <li>A {@link org.jdapl.dat.LocalMemoryRegion} is registered memory. Its {@link org.jdapl.dat.RemoteRegion} holds
 *       the address, length and key that a peer needs to access that memory.
 *   <li>An {@link org.jdapl.dat.Endpoint} is one end of a connection, much like a socket. You post operations on it.
 *   <li>A {@link org.jdapl.dat.PublicServicePoint} listens on a <em>connection qualifier</em>, DAT's port number. Each
 *       client that connects causes a {@link org.jdapl.dat.ConnectionRequest}, which the server accepts onto an
 *       endpoint of its own.
 *   <li>An {@link org.jdapl.dat.EventDispatcher} is a queue of {@linkplain org.jdapl.dat.Event events} from endpoints
 *       and service points. Poll it or wait on it.
 * </ul>
 *
 * <p>Closing an object closes every object that depends on it, so closing the adapter is enough.
 *
 * <h2>Moving data</h2>
 *
 * <p>A <em>send</em> delivers a message into memory that the peer has posted as a <em>receive</em>, and both sides get
 * an event. An <em>RDMA write</em>, an <em>RDMA read</em> or an <em>atomic operation</em> accesses the peer's memory
 * directly, and the peer's program takes no part. Every operation other than a receive is called a <em>request</em>.
 *
 * <p>This example sends one number. Both ends are in one process here, but two processes make the same calls.
 *
 * <pre>{@code
 * Duration timeout = Duration.ofSeconds(10);
 * try (InterfaceAdapter adapter = Dat.open("ofa-v2-scif0-m")) {
 *     ProtectionZone zone = adapter.createProtectionZone();
 *
 *     // The server posts a receive, and listens on qualifier 7000.
 *     EventDispatcher serverEvents = adapter.createEventDispatcher(16);
 *     Endpoint server = zone.createEndpoint(serverEvents);
 *     LocalMemoryRegion inbox = zone.allocate(8, Privilege.LOCAL_WRITE);
 *     server.postReceive(inbox, 0, 8, 1); // region, offset, length, cookie
 *     adapter.createPublicServicePoint(7000, serverEvents);
 *
 *     // The client connects, and the server accepts.
 *     EventDispatcher clientEvents = adapter.createEventDispatcher(16);
 *     Endpoint client = zone.createEndpoint(clientEvents);
 *     client.connect(adapter.address(), 7000, timeout);
 *     serverEvents.expect(EventType.CONNECTION_REQUEST, timeout).request().accept(server);
 *     serverEvents.expect(EventType.ESTABLISHED, timeout);
 *     clientEvents.expect(EventType.ESTABLISHED, timeout);
 *
 *     // The client sends, and each side waits for its completion.
 *     LocalMemoryRegion outbox = zone.allocate(8);
 *     outbox.putLong(0, 42);
 *     client.postSend(outbox, 0, 8, 2);
 *     clientEvents.expect(EventType.COMPLETION, timeout);
 *     serverEvents.expect(EventType.COMPLETION, timeout);
 *     System.out.println(inbox.getLong(0)); // 42
 * }
 * }</pre>
 *
 * <h2>Rules for all objects</h2>
 *
 * <ul>
 *   <li>Every object may be used from any thread, unless its documentation says otherwise.
 *   <li>A rejected call throws {@link org.jdapl.dat.DatException} and changes nothing. An offset that is out of range
 *       also gives a {@code DatException}, but a null argument gives a {@code NullPointerException}. Where these pages
 *       say that a call throws {@code INVALID_STATE}, for example, they mean a {@code DatException} of that
 *       {@link org.jdapl.dat.ReturnType}.
 *   <li><em>Providers</em> implement the interfaces of this package. An application implements only
 *       {@link org.jdapl.dat.EventHandler}.
 *   <li>Later releases may add default methods and enum constants, so give each {@code switch} a default case.
 * </ul>
 *
 * <p>These pages give the equivalent call of the C API in parentheses, as in ({@code dat_ep_connect}). "C" means the C
 * implementation of DAPL, and "verbs" means libibverbs, the Linux interface to RDMA cards.
 */
@NullMarked
package org.jdapl.dat;

import org.jspecify.annotations.NullMarked;
