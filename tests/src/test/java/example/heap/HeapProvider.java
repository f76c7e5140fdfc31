package example.heap;

import java.util.Set;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.dat.spi.Provider;
import org.jdapl.dat.spi.RegistryEntry;

/** Another maker's provider, which connects endpoints inside one adapter and copies messages on the heap. */
public final class HeapProvider implements Provider {
    @Override
    public Set<String> libraries() {
        return Set.of("libheap");
    }

    @Override
    public InterfaceAdapter open(RegistryEntry entry) {
        return Partial.as(InterfaceAdapter.class, new HeapAdapter());
    }
}
