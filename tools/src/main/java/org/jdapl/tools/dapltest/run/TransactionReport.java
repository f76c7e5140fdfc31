package org.jdapl.tools.dapltest.run;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jdapl.tools.cli.Text;
import org.jdapl.tools.dapltest.wire.TestTransfer;
import org.jdapl.tools.dapltest.wire.TransactionRequest;
import org.jdapl.tools.dapltest.wire.TransferKind;

/** The statistics of a transaction test, in C's lines. RDMA operations count whichever side posts them. */
final class TransactionReport {
    private static final double MEGABYTE = 1e6;

    private TransactionReport() {}

    static List<String> lines(TransactionRequest request, long nanos) {
        double seconds = Math.max(1, nanos) / 1e9;
        double lists = (double) request.iterations() * request.connections();
        BiFunction<String, Predicate<TestTransfer>, String> total = (name, counts) -> {
            double megabytes = lists
                    * request.transfers().stream()
                            .filter(counts)
                            .mapToLong(TestTransfer::length)
                            .sum()
                    / MEGABYTE;
            return Text.format("Total %-11s: %10.2f MB - %10.2f MB/Sec", name, megabytes, megabytes / seconds);
        };
        return List.of(
                Text.format("----- Stats ---- : %d threads, %d EPs", request.threads(), request.endpoints()),
                Text.format(
                        "Total WQE        : %10.2f WQE/Sec",
                        lists * request.transfers().size() / seconds),
                Text.format("Total Time       : %10.2f sec", seconds),
                total.apply("Send", transfer -> transfer.isSend() && !transfer.byServer()),
                total.apply("Recv", transfer -> transfer.isSend() && transfer.byServer()),
                total.apply("RDMA Read", transfer -> transfer.kind() == TransferKind.RR),
                total.apply("RDMA Write", transfer -> transfer.kind() == TransferKind.RW));
    }
}
