package org.jdapl.tools.cli;

/** Starts the command's own threads, none of which may keep the process alive. */
public final class Daemons {
    private Daemons() {}

    public static Thread start(String name, Runnable work) {
        Thread thread = new Thread(work, "jdapl-" + name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }
}
