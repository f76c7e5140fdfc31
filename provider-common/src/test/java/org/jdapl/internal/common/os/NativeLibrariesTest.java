package org.jdapl.internal.common.os;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.testng.Assert.assertEquals;
import static org.testng.Assert.assertTrue;

import jnr.ffi.annotations.In;
import jnr.ffi.annotations.Out;
import org.testng.annotations.Test;

/** The code that JNR-FFI generates, which only verbs uses. The C library has functions with the same kinds of argument. */
public final class NativeLibrariesTest {
    private final Functions functions = NativeLibraries.load(Functions.class, Libc.FILE, "install glibc");

    /** JNR-FFI makes machine code for the functions that take only numbers. */
    public interface Functions {
        long labs(long value);

        int close(int fd);

        int prctl(int option, long second, long third, long fourth, long fifth);

        long memcpy(@Out byte[] target, @In byte[] source, long length);

        String strerror(int errno);
    }

    @Test
    public void numbersKeepTheirWidthAndSign() {
        assertEquals(functions.labs(-(1L << 40) - 3), (1L << 40) + 3);
        assertEquals(functions.close(-1), -1);
    }

    @Test
    public void errnoIsThatOfTheLastCall() {
        int ebadf = 9;
        int einval = 22;
        functions.close(-1);
        assertEquals(Errno.last(), ebadf);
        functions.prctl(-1, 0, 0, 0, 0);
        assertEquals(Errno.last(), einval);
    }

    /** This option fails unless all further arguments are 0. */
    @Test
    public void fifthArgumentArrives() {
        int getNoNewPrivileges = 39;
        assertTrue(functions.prctl(getNoNewPrivileges, 0, 0, 0, 0) >= 0);
        assertEquals(functions.prctl(getNoNewPrivileges, 0, 0, 0, 1L << 40), -1);
    }

    @Test
    public void arraysAndStringsAreCopied() {
        byte[] target = new byte[5];
        functions.memcpy(target, "verbs".getBytes(US_ASCII), 5);
        assertEquals(new String(target, US_ASCII), "verbs");
        assertEquals(functions.strerror(Errno.ENOENT), Libc.get().strerror(Errno.ENOENT));
    }
}
