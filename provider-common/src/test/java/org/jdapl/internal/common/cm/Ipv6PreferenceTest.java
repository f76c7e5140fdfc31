package org.jdapl.internal.common.cm;

import static org.testng.Assert.assertEquals;

import java.util.List;
import java.util.stream.Stream;
import org.jdapl.dat.IaAddress;
import org.testng.annotations.Test;

public class Ipv6PreferenceTest {
    @Test
    public void lastingAddressesComeFirstAndUnusableOnesLast() {
        List<String> lines = List.of(
                "20010db8000000000000000000000001 02 40 00 c0     eth0",
                "20010db8000000000000000000000002 02 40 00 01     eth0",
                "20010db8000000000000000000000003 102 40 00 a0 enp0s31f6",
                "20010db8000000000000000000000005 02 40 00 00     eth0",
                "20010db8000000000000000000000004 02 40 00 80     eth0");
        assertEquals(
                Stream.of(1, 5, 3, 2, 4)
                        .map(last -> IaAddress.of("2001:db8::" + last).host())
                        .sorted(Ipv6Preference.of(lines))
                        .map(host -> (int) host.getAddress()[15])
                        .toList(),
                List.of(4, 5, 2, 3, 1));
    }
}
