package org.jdapl.dat;

/**
 * A listener that takes any number of connection requests (C's public service point, PSP). Create a listener with
 * {@link InterfaceAdapter#createPublicServicePoint(long, EventDispatcher)}, and close it to stop listening
 * ({@code dat_psp_free}).
 */
public interface PublicServicePoint extends ServicePoint {}
