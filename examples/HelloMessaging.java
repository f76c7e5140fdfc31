package examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.List;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.messaging.Contact;
import org.jdapl.messaging.Message;
import org.jdapl.messaging.Messenger;
import org.jdapl.registry.Dat;

/** Two workers report to a root, which gives each a task. All three are in one process here. */
public class HelloMessaging {
    private static final int READY = 1;
    private static final int TASK = 2;

    public static void main(String[] args) {
        try (InterfaceAdapter adapter = Dat.open("ofa-v2-scif0-m");
                Messenger root = Messenger.open(adapter, "root");
                Messenger first = Messenger.open(adapter, "worker-1");
                Messenger second = Messenger.open(adapter, "worker-2")) {
            List<Messenger> workers = List.of(first, second);

            // The workers know where the root is, and report to it.
            root.listen(7002);
            for (Messenger worker : workers) {
                worker.setPeer("root", Contact.of("localhost:7002"));
                worker.send("root", READY).join();
            }

            // The root learns each worker's name from its message.
            for (int task = 1; task <= workers.size(); task++) {
                Message ready = root.receive(READY).orTimeout(10, SECONDS).join();
                root.send(ready.sender(), TASK, UTF_8.encode("task " + task)).join();
            }

            // Each worker takes the next message that has this sender and this tag.
            for (Messenger worker : workers) {
                Message task =
                        worker.receive("root", TASK).orTimeout(10, SECONDS).join();
                System.out.println(worker.name() + " got " + UTF_8.decode(task.payload()));
            }
        }
    }
}
