package org.jdapl.tools.info;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.jdapl.registry.Registry;
import org.jdapl.tools.doctor.FakeHost;
import org.testng.annotations.Test;

public final class ConfGeneratorTest {
    private static final String SCIF = """
            ofa-v2-scif0-m libdaplomcm.so.2 scif0 1
            ofa-v2-scif0 libdaploscm.so.2 scif0 1
            ofa-v2-scif0-u libdaploucm.so.2 scif0 1
            """;

    @Test
    public void eachPortGetsWhatItCanServeAndActiveOnesComeFirst() throws IOException {
        try (FakeHost host = new FakeHost()) {
            assertEquals(readBack(host.infiniBand().roce().iwarp().efa()), """
                    ofa-v2-eth4 libdaplofa.so.2 eth4 0
                    ofa-v2-mlx5_0-2s libdaploscm.so.2 mlx5_0 2
                    ofa-v2-mlx5_0-2u libdaploucm.so.2 mlx5_0 2
                    ofa-v2-mlx5_0-2m libdaplomcm.so.2 mlx5_0 2
                    ofa-v2-ib1 libdaplofa.so.2 ib1 0
                    ofa-v2-mlx5_1-1s libdaploscm.so.2 mlx5_1 1
                    ofa-v2-mlx5_1-1u libdaploucm.so.2 mlx5_1 1
                    ofa-v2-mlx5_1-1m libdaplomcm.so.2 mlx5_1 1
                    ofa-v2-eth2 libdaplofa.so.2 eth2 0
                    ofa-v2-eth2.7 libdaplofa.so.2 eth2.7 0
                    ofa-v2-mlx5_0-1s libdaploscm.so.2 mlx5_0 1
                    ofa-v2-mlx5_0-1u libdaploucm.so.2 mlx5_0 1
                    ofa-v2-mlx5_0-1m libdaplomcm.so.2 mlx5_0 1
                    ofa-v2-ib0 libdaplofa.so.2 ib0 0
                    """ + SCIF);
        }
    }

    @Test
    public void aMachineWithNoDeviceGetsScif0() throws IOException {
        try (FakeHost host = new FakeHost()) {
            assertEquals(readBack(host), SCIF);
        }
    }

    @Test
    public void anOddInterfaceNameIsQuoted() throws IOException {
        try (FakeHost host = new FakeHost()) {
            host.iwarp().write("sys/class/infiniband/cxgb4_0/parent", "a\"b\\");
            assertEquals(readBack(host), "ofa-v2-a\"b\\ libdaplofa.so.2 a\"b\\ 0\n" + SCIF);
        }
    }

    private static String readBack(FakeHost host) throws IOException {
        Registry registry = Registry.load(Files.write(host.file("dat.conf"), ConfGenerator.of(host.devices())));
        assertEquals(registry.problems(), List.of());
        StringBuilder text = new StringBuilder();
        registry.entries()
                .forEach(entry ->
                        text.append(entry.name() + " " + entry.library() + " " + entry.adapterParameters() + "\n"));
        return text.toString();
    }
}
