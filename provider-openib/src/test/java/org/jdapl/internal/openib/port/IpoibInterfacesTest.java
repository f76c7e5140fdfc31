package org.jdapl.internal.openib.port;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.testng.annotations.Test;

public class IpoibInterfacesTest {
    private static final String PREFIX = "80:00:02:08:fe:80:00:00:00:00:00:00:";
    private static final long GUID = 0x0002_c903_00a1_b2c1L;

    @Test
    public void aPortHasTheInterfacesWithItsGuidAndThoseOfItsPartitionComeFirst() throws IOException {
        Path net = Files.createTempDirectory(Path.of("target"), "net");
        add(net, "eth0", "c9:03:00:a1:b2:c1", "");
        add(net, "ib0", PREFIX + "00:02:c9:03:00:a1:b2:c1", "0xffff");
        add(net, "ib0.8001", PREFIX + "00:02:c9:03:00:a1:b2:c1", "0x8001");
        add(net, "ib1", PREFIX + "00:02:c9:03:00:a1:b2:c2", "0xffff");
        Files.writeString(net.resolve("bonding_masters"), "\n");

        assertEquals(IpoibInterfaces.of(net, GUID, 0xffff), List.of("ib0", "ib0.8001"));
        assertEquals(IpoibInterfaces.of(net, GUID, 0x0001), List.of("ib0.8001", "ib0"));
        assertEquals(IpoibInterfaces.of(net, GUID + 1, 0xffff), List.of("ib1"));
        assertEquals(IpoibInterfaces.of(net.resolve("absent"), GUID, 0xffff), List.of());
    }

    private static void add(Path net, String name, String address, String partitionKey) throws IOException {
        Path directory = Files.createDirectory(net.resolve(name));
        Files.writeString(directory.resolve("address"), address + "\n");
        Files.writeString(directory.resolve("pkey"), partitionKey + "\n");
    }
}
