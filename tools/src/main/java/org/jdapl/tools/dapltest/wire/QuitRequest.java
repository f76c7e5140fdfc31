package org.jdapl.tools.dapltest.wire;

import java.nio.ByteBuffer;
import java.util.List;

/** Asks the server to exit once its running tests have ended. */
public record QuitRequest() implements TestRequest {
    @Override
    public int connections() {
        return 0;
    }

    @Override
    public List<TestTransfer> transfers() {
        return List.of();
    }

    @Override
    public ByteBuffer encode(ClientFlags flags) {
        ByteBuffer message = WireFields.allocate(MESSAGE_BYTES);
        WireFields.putText(message, flags.server());
        WireFields.putText(message, flags.entry());
        return message.putInt(WireFields.flag(flags.debug()))
                .putInt(flags.quality())
                .putLong(flags.qualifier());
    }
}
