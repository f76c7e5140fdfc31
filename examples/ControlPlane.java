package examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.messaging.Contact;
import org.jdapl.messaging.Message;
import org.jdapl.messaging.MessagingException;
import org.jdapl.messaging.Messenger;
import org.jdapl.messaging.MessengerOptions;
import org.jdapl.messaging.PeerListener;
import org.jdapl.registry.Dat;

/**
 * A root gathers its workers into a job. If the root is killed and started again, the workers find it by themselves, and
 * the job forms anew. Start the processes in any order, and end them by a signal.
 *
 * <pre>
 * ControlPlane ENTRY root PORT WORKERS        for example, ofa-v2-scif0-m root 7000 7
 * ControlPlane ENTRY worker HOST:PORT NAME    for example, ofa-v2-scif0-m worker localhost:7000 worker-1
 * </pre>
 */
public class ControlPlane {
    private static final String ROOT = "root";
    private static final int PLAN = 1;

    public static void main(String[] args) throws InterruptedException {
        if (args.length != 4 || !args[1].matches("root|worker")) {
            System.err.println("usage: ControlPlane ENTRY root PORT WORKERS, or ENTRY worker HOST:PORT NAME");
            System.exit(2);
        }
        try (InterfaceAdapter adapter = Dat.open(args[0])) {
            if (args[1].equals(ROOT)) {
                lead(adapter, Integer.parseInt(args[2]), Integer.parseInt(args[3]));
            } else {
                work(adapter, Contact.of(args[2]), args[3]);
            }
        }
    }

    /** Sends out a plan whenever the job has all its workers. */
    static void lead(InterfaceAdapter adapter, int port, int size) throws InterruptedException {
        Changes changes = new Changes();
        // Without a keep-alive, the root would notice a dead worker on another host only when it sends to that worker.
        MessengerOptions options = MessengerOptions.builder()
                .keepAlive(Duration.ofSeconds(2))
                .listener(changes)
                .build();
        try (Messenger root = Messenger.open(adapter, ROOT, options)) {
            System.out.println("listening at " + root.listen(port));
            Set<String> workers = new HashSet<>();
            while (true) {
                Change change = changes.queue.take();
                if (!change.joined() && workers.remove(change.worker())) {
                    System.out.println("lost " + change.worker());
                } else if (change.joined() && workers.add(change.worker()) && workers.size() == size) {
                    // A send fails only if its worker is lost, which the listener reports.
                    root.sendToAll(workers, PLAN, UTF_8.encode("a job of " + size));
                    System.out.printf("root %x formed a job of %d%n", root.incarnation(), size);
                }
            }
        }
    }

    /** A worker needs no code for a restart: its messenger keeps looking for whichever root listens at the port. */
    static void work(InterfaceAdapter adapter, Contact root, String name) {
        try (Messenger worker = Messenger.open(adapter, name)) {
            worker.setPeer(ROOT, root);
            while (true) {
                // A receive from any peer outlasts the loss of the root.
                Message plan = worker.receive(PLAN).join();
                System.out.printf("root %x sent %s%n", plan.senderIncarnation(), UTF_8.decode(plan.payload()));
            }
        }
    }

    record Change(String worker, boolean joined) {}

    /** A listener must not block, so this one leaves the work to the main thread. */
    static class Changes implements PeerListener {
        final BlockingQueue<Change> queue = new LinkedBlockingQueue<>();

        @Override
        public void onLearnt(String peer, Contact contact) {
            queue.add(new Change(peer, true));
        }

        @Override
        public void onLost(String peer, MessagingException cause) {
            queue.add(new Change(peer, false));
        }
    }
}
