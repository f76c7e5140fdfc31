package org.jdapl.tools.dtest.srq;

import java.util.Objects;
import org.jdapl.dat.Capability;
import org.jdapl.dat.IaAddress;
import org.jdapl.dat.InterfaceAdapter;
import org.jdapl.tools.cli.CommandException;
import org.jdapl.tools.cli.ErrorReport;
import org.jdapl.tools.pair.RoleOptions;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.TypeConversionException;

/** The options of a side of dtestsrq, which has no address record: the user tells the client where its server is. */
final class DirectAddressOptions extends RoleOptions {
    private static final int MAX_QUEUE_PAIR = 0xff_ffff;
    private static final int MAX_LID = 0xffff;
    private static final int GID_BYTES = 16;

    @Option(
            names = "-P",
            order = 4,
            paramLabel = "NAME",
            description = "The dat.conf entry (default: " + DEFAULT_ENTRY + ").")
    String entry = DEFAULT_ENTRY;

    @Option(
            names = "-q",
            order = 8,
            paramLabel = "QPN",
            converter = DecimalOrHex.class,
            description = "With -l, instead of -h: be the client of the server with this queue pair number.")
    @Nullable
    Integer queuePair;

    @Option(names = "-l", order = 9, paramLabel = "LID", converter = DecimalOrHex.class, description = "Its LID.")
    @Nullable
    Integer lid;

    @Option(names = "-p", order = 7, paramLabel = "N", description = "The same as --qualifier.")
    void setQualifierAsInC(int qualifier) {
        setQualifier(qualifier);
    }

    @Override
    public boolean isServer() {
        return super.isServer() && queuePair == null;
    }

    @Override
    protected void validate() {
        if (queuePair == null && lid == null) {
            return;
        }
        if (queuePair == null || lid == null) {
            throw new ParameterException(command.commandLine(), "-q and -l need each other");
        }
        if (pair) {
            throw new ParameterException(command.commandLine(), "--pair starts its own server, so it takes no -q");
        }
        ErrorReport.requireRange(command, "-q", queuePair, 1, MAX_QUEUE_PAIR);
        ErrorReport.requireRange(command, "-l", lid, 1, MAX_LID);
    }

    /** In the client: returns the server's address. As in C, {@code -q} and {@code -l} win over {@code -h}. */
    IaAddress server(InterfaceAdapter adapter) {
        if (queuePair != null && lid != null) {
            return IaAddress.ofFabric(lid, queuePair, new byte[GID_BYTES], 0);
        }
        IaAddress address = IaAddress.of(announcedPlace().orElseGet(() -> Objects.requireNonNull(host)));
        if (!address.isFabric() && !adapter.attributes().supports(Capability.HOST_ADDRESSING)) {
            throw new CommandException(
                    entry + " cannot find a server by its host; give -h the Local Address that the server prints");
        }
        return address;
    }

    static final class DecimalOrHex implements ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            try {
                return Integer.decode(text);
            } catch (NumberFormatException e) {
                throw new TypeConversionException("'" + text + "' is neither a decimal nor a 0x number");
            }
        }
    }
}
